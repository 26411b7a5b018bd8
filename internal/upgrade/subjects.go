package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// view is the run so far.
type view struct {
	*timeline.Timeline
	now int
	// installed is the first rest at which there were pods.
	installed int
}

func look(w *step.World) view {
	v := view{Timeline: timeline.New(w.Record.History())}
	v.now, v.installed = len(v.History)-1, len(v.History)-1
	if i := slices.IndexFunc(v.Rests, func(rest int) bool { return len(v.Pods) > 0 && v.Pods[0].Created < rest }); i >= 0 {
		v.installed = v.Rests[i]
	}
	return v
}

// subjects returns the user's objects that have pods. If the operator's pods
// name no owner, any custom object may be one.
func (v view) subjects() (subjects []*timeline.Life) {
	unowned := slices.ContainsFunc(v.Roots(), func(root kube.Key) bool { return root.Kind == "" })
	for _, life := range v.Lives {
		if life.Creator == history.User && life.Live(v.now) && !life.IsPod() && (len(v.PodsUnder(life.Key)) > 0 || unowned && isCustom(life)) {
			subjects = append(subjects, life)
		}
	}
	return subjects
}

// originals are the subjects that the run began with.
func (v view) originals() []*timeline.Life {
	return slices.DeleteFunc(v.subjects(), func(life *timeline.Life) bool { return life.Created > v.installed })
}

func (v view) runs(pod *timeline.Life) bool {
	return pod.Live(v.now) && !podstatus.Finished(pod.Pod(v.now))
}

// lastComplaint quotes the last error that the operator logged after a moment.
func (v view) lastComplaint(since int) string {
	for _, e := range slices.Backward(v.History[since:]) {
		if complaint, ok := e.Fact.(history.Complaint); ok {
			return "; the operator last logged: " + complaint.Text
		}
	}
	return ""
}

func isCustom(life *timeline.Life) bool {
	_, custom := life.At(life.Created).(*unstructured.Unstructured)
	return custom
}

// keyOf is a manifest's key, were its kind namespaced.
func keyOf(o *unstructured.Unstructured) kube.Key {
	key := kube.KeyOf(o)
	key.Namespace = cmp.Or(key.Namespace, metav1.NamespaceDefault)
	return key
}

func refOf(key kube.Key) step.ObjectRef {
	return step.ObjectRef(fmt.Sprintf("%s/%s/%s", key.GroupKind, key.Namespace, key.Name))
}

// attempt is for what rollcheck thought up itself, which the operator has every
// right to refuse.
func attempt(w *step.World, what string, action step.Action) bool {
	err := action.Do(w)
	if err != nil {
		w.Record.Record(history.Remark{Text: fmt.Sprintf("%s was refused, and left out: %.300v", what, err)})
	}
	return err == nil
}
