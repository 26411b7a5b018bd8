package step

import (
	"encoding/json"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// breakage is a pod or node that a step broke, and the step that mends it.
type breakage struct {
	object kube.Object
	mend   Action
}

func (w *World) markBroken(o kube.Object, mend Action) {
	w.Record.Record(history.Broken{Key: kube.KeyOf(o), Lasting: true})
	w.broken = append(w.broken, breakage{o, mend})
}

func (w *World) markMended(o kube.Object) {
	w.Record.Record(history.Broken{Key: kube.KeyOf(o), Mended: true})
	w.broken = slices.DeleteFunc(w.broken, func(b breakage) bool { return b.object.GetUID() == o.GetUID() })
}

func (w *World) stillBroken() []breakage {
	return slices.DeleteFunc(slices.Clone(w.broken), func(b breakage) bool {
		now := w.Record.Get(kube.KeyOf(b.object))
		return now == nil || now.GetUID() != b.object.GetUID()
	})
}

// heldBack returns the terminating objects that keep a finalizer of the user's,
// each with the finalizers that would remain without those.
func (w *World) heldBack() (objects []kube.Object, remaining [][]string) {
	added := map[types.UID][]string{}
	var keys []kube.Key
	for _, e := range w.Record.History() {
		write, ok := e.Fact.(history.Write)
		if !ok || write.Actor != history.User || write.Verb == kube.Delete || write.After == nil {
			continue
		}
		for _, f := range write.After.GetFinalizers() {
			isNew := write.Before == nil || !slices.Contains(write.Before.GetFinalizers(), f)
			if isNew && !strings.HasPrefix(f, "kubernetes.io/") {
				added[write.After.GetUID()] = append(added[write.After.GetUID()], f)
				keys = append(keys, write.Key)
			}
		}
	}
	slices.SortFunc(keys, kube.Key.Compare)
	for _, key := range slices.Compact(keys) {
		o := w.Record.Get(key)
		if o == nil || o.GetDeletionTimestamp() == nil {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(o.GetFinalizers()), func(f string) bool { return slices.Contains(added[o.GetUID()], f) })
		if len(rest) < len(o.GetFinalizers()) {
			objects, remaining = append(objects, o), append(remaining, rest)
		}
	}
	return objects, remaining
}

// Clean tells whether nothing that the scenario did stands in the way of
// settling.
func (w *World) Clean() bool {
	held, _ := w.heldBack()
	return !w.Wire.Faulty() && len(w.stillBroken()) == 0 && len(held) == 0
}

// Heal ends the faults, mends pods and nodes, and lifts the user's finalizers.
type Heal struct{}

func (Heal) String() string { return "end all faults" }

func (Heal) Do(w *World) error {
	w.Clock.EndFaults()
	for _, rule := range w.Wire.Heal() {
		w.Record.Record(history.Doubt{Text: "the fail step for " + rule.String() + " never matched a request, so it tested nothing"})
	}
	for _, b := range w.stillBroken() {
		if err := b.mend.Do(w); err != nil {
			return err
		}
	}
	objects, remaining := w.heldBack()
	for i, o := range objects {
		patch, err := json.Marshal(map[string]map[string][]string{"metadata": {"finalizers": remaining[i]}})
		if err == nil {
			err = w.patch(o, types.MergePatchType, patch)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}
