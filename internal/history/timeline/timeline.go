// Package timeline indexes a history: each object's life, who owns whom, what
// the user's inputs were, and when the cluster was at rest. A moment is an
// index into the history.
package timeline

import (
	"math"
	"slices"
	"sort"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Never is the moment of what did not happen.
const Never = math.MaxInt

// Timeline is a history with its indexes.
type Timeline struct {
	history.History
	// Lives and Pods are in order of creation. Leases and events have no life.
	Lives, Pods []*Life
	// Rests are the moments at which the cluster had settled with no fault.
	Rests []int
	// Complaints are the moments at which an operator logged an error.
	Complaints []int
	Edits      []*Edit

	byUID           map[types.UID]*Life
	byKey           map[kube.Key][]*Life
	under           map[kube.Key][]*Life
	parts           map[kube.Key][]*Life
	roots           []kube.Key
	definitions     []*Life
	settings, steps []int
	writes          func() writeIndex
	invented        func() sets.Set[kube.Key]
}

// New indexes a history.
func New(h history.History) *Timeline {
	t := &Timeline{History: h, byUID: map[types.UID]*Life{}, byKey: map[kube.Key][]*Life{}, under: map[kube.Key][]*Life{}, parts: map[kube.Key][]*Life{}}
	for at, e := range h {
		switch fact := e.Fact.(type) {
		case history.Write:
			t.note(at, fact)
		case history.Step:
			t.steps = append(t.steps, at)
		case history.Complaint:
			t.Complaints = append(t.Complaints, at)
		case history.Setting:
			t.settings = append(t.settings, at)
		case history.Settled:
			if fact.AtRest() {
				t.Rests = append(t.Rests, at)
			}
		}
	}
	for _, life := range t.Lives {
		for i := 0; life.firstOwner == nil && i < len(life.Versions); i++ {
			life.firstOwner = t.Owner(life.Versions[i].Object)
		}
	}
	for _, life := range t.Lives {
		life.Root = rootOf(life)
		t.parts[life.Root] = append(t.parts[life.Root], life)
		if life.Key.Group == apiextensionsv1.GroupName {
			t.definitions = append(t.definitions, life)
		}
	}
	for _, pod := range t.Pods {
		pod.Leader = leaderOf(pod)
		pod.Workload = workloadOf(pod.Leader)
		if t.under[pod.Root] == nil {
			t.roots = append(t.roots, pod.Root)
		}
		t.under[pod.Root] = append(t.under[pod.Root], pod)
	}
	t.findEdits()
	t.writes = sync.OnceValue(t.indexWrites)
	t.invented = sync.OnceValue(t.findInvented)
	return t
}

// Of returns the life of an object, or nil if it has none.
func (t *Timeline) Of(uid types.UID) *Life { return t.byUID[uid] }

// Named returns the lives of every object that had a key.
func (t *Timeline) Named(key kube.Key) []*Life { return t.byKey[key] }

// Find returns the life of the object that had a key at a moment, or nil.
func (t *Timeline) Find(key kube.Key, at int) *Life {
	if i := slices.IndexFunc(t.byKey[key], func(l *Life) bool { return l.Exists(at) }); i >= 0 {
		return t.byKey[key][i]
	}
	return nil
}

// Object returns the object that had a key at a moment, or nil.
func (t *Timeline) Object(key kube.Key, at int) kube.Object {
	if life := t.Find(key, at); life != nil {
		return life.At(at)
	}
	return nil
}

// Roots returns the top-level objects that ever had a pod.
func (t *Timeline) Roots() []kube.Key { return t.roots }

// PodsUnder returns every pod that a top-level object ever had.
func (t *Timeline) PodsUnder(root kube.Key) []*Life { return t.under[root] }

// LivesUnder returns a top-level object and all that it has owned, in order of creation.
func (t *Timeline) LivesUnder(root kube.Key) []*Life { return t.parts[root] }

// Running returns the pods under a top-level object that were neither terminating
// nor finished at a moment.
func (t *Timeline) Running(root kube.Key, at int) []*Life { return Running(t.under[root], at) }

// Available returns those of them that are ready.
func (t *Timeline) Available(root kube.Key, at int) []*Life {
	return slices.DeleteFunc(t.Running(root, at), func(pod *Life) bool { return !history.Available(pod.Pod(at)) })
}

// Running keeps the pods that were neither terminating nor finished at a moment.
func Running(pods []*Life, at int) (running []*Life) {
	for _, pod := range pods {
		if pod.Live(at) && !podstatus.Finished(pod.Pod(at)) {
			running = append(running, pod)
		}
	}
	return running
}

// Definition returns what the CRD that was installed at a moment says of an
// object's kind and version, or nil if the kind is built in.
func (t *Timeline) Definition(o kube.Object, at int) *apiextensionsv1.CustomResourceDefinitionVersion {
	for _, life := range t.definitions {
		if version := kube.DefinitionIn(life.At(at), o.GetObjectKind().GroupVersionKind()); version != nil && life.Exists(at) {
			return version
		}
	}
	return nil
}

// LastRest returns the latest rest before a moment, or -1.
func (t *Timeline) LastRest(at int) int { return lastBefore(t.Rests, at) }

// SettingAt returns the setting in force at a moment.
func (t *Timeline) SettingAt(at int) (setting history.Setting) {
	if i := lastBefore(t.settings, at+1); i >= 0 {
		setting, _ = t.History[i].Fact.(history.Setting)
	}
	return setting
}

// StepAt returns the latest step by a moment, or the zero Step.
func (t *Timeline) StepAt(at int) (step history.Step) {
	if i := lastBefore(t.steps, at+1); i >= 0 {
		step, _ = t.History[i].Fact.(history.Step)
	}
	return step
}

// WriteAt returns the write that a moment is.
func (t *Timeline) WriteAt(at int) history.Write {
	w, _ := t.History[at].Fact.(history.Write)
	return w
}

// OperatorActs tells whether a write is the operator's, and to do with pods: not
// to a lease, say, or to its own certificate.
func (t *Timeline) OperatorActs(w history.Write) bool {
	life := t.Of(w.Object().GetUID())
	return history.IsOperator(w.Actor) && life != nil && len(t.PodsUnder(life.Root)) > 0
}

func lastBefore(moments []int, at int) int {
	if i := sort.SearchInts(moments, at); i > 0 {
		return moments[i-1]
	}
	return -1
}
