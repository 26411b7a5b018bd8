// Package twin says what pods a fresh install of some inputs comes to. Twins
// are how the checks know, for any operator, what an edit means.
package twin

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// Twin is the outcome of a fresh install. The zero Twin is that of no inputs.
type Twin struct {
	// Restless is set if writes never stopped, so that its pods are only a
	// snapshot.
	Restless bool
	// OperatorWrote is set if the operator changed anything to do with pods.
	OperatorWrote bool
	// Invalid has the kinds of which the operator wrote an invalid object.
	Invalid sets.Set[schema.GroupKind]

	families map[kube.Key]*Family
}

// Family is the pods under one top-level object.
type Family struct {
	// Pods has each pod whose name is stable, and one for each set of alike pods
	// whose names are not.
	Pods   []*Pod
	byName map[types.NamespacedName]*Pod
}

// Pod is a pod of a twin.
type Pod struct {
	*effective.Pod
	// Stable is set if two installs gave the pod the same name.
	Stable bool
	// Count is how many pods this one stands for.
	Count int
	// Volatile has the paths on which two installs differed. Fields lacks them.
	Volatile sets.Set[string]
}

// New compares two installs of the same inputs.
func New(first, second history.History) (*Twin, error) {
	t, err := read(first)
	if err != nil {
		return nil, err
	}
	other, err := read(second)
	if err != nil {
		return nil, err
	}
	t.Restless = t.Restless || other.Restless
	for root, family := range t.families {
		family.discount(other.Under(root))
	}
	return t, nil
}

func read(h history.History) (*Twin, error) {
	t := &Twin{Invalid: sets.New[schema.GroupKind](), families: map[kube.Key]*Family{}}
	failure := errors.New("it did not finish")
	line, end := timeline.New(h), len(h)
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Doubt:
			if failure != nil {
				failure = errors.New(fact.Text)
			}
		case history.Settled:
			t.Restless, failure = !fact.Quiet, nil
		case history.Write:
			t.OperatorWrote = t.OperatorWrote || line.OperatorActs(fact)
		case history.Refusal:
			if history.IsOperator(fact.Actor) && IsInvalidValue(fact.Status) {
				t.Invalid.Insert(fact.Key.GroupKind)
			}
		}
	}
	for _, life := range line.Pods {
		if !life.Live(end) {
			continue
		}
		if t.families[life.Root] == nil {
			t.families[life.Root] = &Family{byName: map[types.NamespacedName]*Pod{}}
		}
		pod := &Pod{Count: 1, Pod: effective.Of(life.Pod(end), func(key kube.Key) kube.Object { return line.Object(key, end) })}
		t.families[life.Root].add(pod, true)
	}
	return t, failure
}

// Stunted tells whether pods may be missing, because they, their claims or their
// workloads were invalid.
func (t *Twin) Stunted() bool {
	return slices.ContainsFunc(t.Invalid.UnsortedList(), func(kind schema.GroupKind) bool {
		return slices.Contains([]string{"Pod", "PersistentVolumeClaim", "StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch"}, kind.String())
	})
}

// IsInvalidValue tells whether a write was refused for a value in it, other
// than for its size.
func IsInvalidValue(status metav1.Status) bool {
	return status.Code == http.StatusUnprocessableEntity && (status.Details == nil ||
		!slices.ContainsFunc(status.Details.Causes, func(c metav1.StatusCause) bool { return c.Type == metav1.CauseTypeTooLong }))
}

func nameOf(p *effective.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: p.Object.Namespace, Name: p.Object.Name}
}

func (f *Family) add(p *Pod, byName bool) {
	f.Pods = append(f.Pods, p)
	if byName {
		f.byName[nameOf(p.Pod)] = p
	}
}

// discount leaves out what differs in another install, and merges the pods that
// are then alike and have no name to tell them by.
func (f *Family) discount(other *Family) {
	pods, others := f.Pods, &Family{byName: other.byName}
	for _, p := range other.Pods {
		if f.Named(p.Pod) != nil || others.alike(p) == nil {
			others.add(p, false)
		}
	}
	*f = Family{byName: map[types.NamespacedName]*Pod{}}
	for _, p := range pods {
		p.Stable, p.Volatile = other.Named(p.Pod) != nil, sets.New[string]()
		if match := others.Match(p.Pod); match != nil {
			for _, c := range fieldpath.Diff(p.Fields, match.Fields) {
				p.Volatile.Insert(c.Path)
				delete(p.Fields, c.Path)
			}
		}
		if same := f.alike(p); same != nil {
			same.Count++
			same.Volatile = same.Volatile.Union(p.Volatile)
		} else {
			f.add(p, p.Stable)
		}
	}
}

func (f *Family) alike(p *Pod) *Pod {
	for i := 0; !p.Stable && i < len(f.Pods); i++ {
		o := f.Pods[i]
		if !o.Stable && maps.Equal(o.Fields, p.Fields) && history.Available(o.Object) == history.Available(p.Object) {
			return o
		}
	}
	return nil
}

// Stuck tells whether a family may lack pods that would have come after those it has.
func (t *Twin) Stuck(root kube.Key) bool {
	family := t.Under(root)
	return t.Stunted() || len(family.Pods) > 0 && !family.Up()
}

// Under returns the pods under a top-level object. It is never nil.
func (t *Twin) Under(root kube.Key) *Family {
	if f := t.families[root]; f != nil {
		return f
	}
	return &Family{}
}

// Bytes estimates the memory that the twin takes.
func (t *Twin) Bytes() int64 {
	const fixed, perField = 4 << 10, 64
	bytes := fixed
	for _, f := range t.families {
		for _, p := range f.Pods {
			bytes += fixed + p.Object.Size()
			for path, text := range p.Fields {
				bytes += perField + len(path) + len(text)
			}
		}
	}
	return int64(bytes)
}

// HasPods tells whether the install made any pod.
func (t *Twin) HasPods() bool { return len(t.families) > 0 }

// Repeats tells whether there were pods, and both installs gave them the same
// names and contents.
func (t *Twin) Repeats() bool {
	for _, f := range t.families {
		if slices.ContainsFunc(f.Pods, func(p *Pod) bool { return !p.Stable || len(p.Volatile) > 0 }) {
			return false
		}
	}
	return t.HasPods() && !t.Restless
}

// Named returns the pod that has p's name in every install, or nil.
func (f *Family) Named(p *effective.Pod) *Pod { return f.byName[nameOf(p)] }

// Match returns the pod of p's name, or else the most like it, or else nil.
func (f *Family) Match(p *effective.Pod) *Pod {
	if named := f.Named(p); named != nil {
		return named
	}
	return nearest(f.Pods, p)
}

func nearest(pods []*Pod, to *effective.Pod) *Pod {
	return effective.Nearest(pods, func(p *Pod) int { return effective.Distance(p.Pod, to) })
}

// Len is the number of pods.
func (f *Family) Len() (n int) {
	for _, p := range f.Pods {
		n += p.Count
	}
	return n
}

// Unnamed is the number of pods whose names are not stable.
func (f *Family) Unnamed() int { return f.Len() - len(f.byName) }

// Up tells whether there are pods, and each is up.
func (f *Family) Up() bool {
	return len(f.Pods) > 0 && !slices.ContainsFunc(f.Pods, func(p *Pod) bool { return !p.Up() })
}

// Up tells whether the pod is ready or has finished.
func (p *Pod) Up() bool { return history.Available(p.Object) || podstatus.Finished(p.Object) }

// Sizes counts the pods that have each value of a label.
func (f *Family) Sizes(label string) map[string]int {
	sizes := map[string]int{}
	for _, p := range f.Pods {
		if value, ok := p.Object.Labels[label]; ok {
			sizes[value] += p.Count
		}
	}
	return sizes
}
