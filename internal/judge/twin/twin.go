// Package twin says what pods a fresh install of some inputs comes to. Twins
// are how the checks know, for any operator, what an edit means.
package twin

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Twin is the outcome of a fresh install. The zero Twin is that of no inputs.
type Twin struct {
	// Restless is set if writes never stopped, so that its pods are only a
	// snapshot.
	Restless bool
	// OperatorWrote is set if the operator changed anything to do with pods.
	OperatorWrote bool
	// Invalid has the writes of the operator and of the built-in controllers that
	// were refused for a value in them: one of each kind of object and cause.
	Invalid []kube.Refusal
	// Secrets has those that the install ended with, whose values its pods may show.
	Secrets  []*corev1.Secret
	Services []Service

	families map[kube.Key]*Family
}

// Family is the pods under one top-level object.
type Family struct {
	// Pods has each pod whose name is stable, and one for each set of alike pods
	// whose names are not.
	Pods []*Pod
	// Spec is the top-level object's own, with the defaults that the install wrote into it.
	Spec fieldpath.Fields
	// Unfinished is set if its status said that the operator was not done with it.
	Unfinished bool
	byName     map[types.NamespacedName]*Pod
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
	t := &Twin{families: map[kube.Key]*Family{}}
	failure := errors.New("it did not finish")
	var rejected *kube.Refusal
	line, end := timeline.New(h), len(h)
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Doubt:
			if failure != nil {
				failure = &Failure{Reason: fact.Text, Rejected: rejected}
			}
		case history.Settled:
			t.Restless, failure = !fact.Quiet, nil
		case history.Write:
			t.OperatorWrote = t.OperatorWrote || line.OperatorActs(fact)
			if fact.Actor == history.User {
				rejected = nil
			}
		case history.Refusal:
			if fact.Actor == history.User {
				rejected = new(kube.Refusal(fact))
			} else if IsInvalidValue(fact.Status) {
				t.noteInvalid(kube.Refusal(fact))
			}
		}
	}
	for _, life := range line.Lives {
		switch o := life.At(end).(type) {
		case *corev1.Secret:
			t.Secrets = append(t.Secrets, o)
		case *corev1.Service:
			if life.Live(end) {
				t.Services = append(t.Services, serviceOf(o, line.Pods, end))
			}
		}
	}
	for _, life := range line.Pods {
		if !life.Live(end) {
			continue
		}
		if t.families[life.Root] == nil {
			t.families[life.Root] = &Family{
				Spec: SpecOf(line.Object(life.Root, end)), Unfinished: Unfinished(line, life.Root, end) != "",
				byName: map[types.NamespacedName]*Pod{},
			}
		}
		t.families[life.Root].add(&Pod{Count: 1, Pod: View(line, life, end, end)}, true)
	}
	return t, failure
}

// SpecOf returns the fields of a custom object's spec. Any other object has none.
func SpecOf(o kube.Object) fieldpath.Fields {
	custom, ok := o.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	fields := fieldpath.Fields{}
	fields.Add(".spec", custom.Object["spec"])
	return fields
}

// View returns a pod as it was at one moment, with the ConfigMap and Secret
// contents of another.
func View(line *timeline.Timeline, pod *timeline.Life, at, contentsAt int) *effective.Pod {
	view := effective.Of(pod.Pod(at), func(source kube.Key) kube.Object { return line.Object(source, contentsAt) })
	view.Workload, view.Follower = pod.Workload, pod.Leader != pod
	return view
}

// Failure is the error for an install that could not be carried out.
type Failure struct {
	Reason string
	// Rejected is set if that is because the cluster refused one of the inputs.
	Rejected *kube.Refusal
}

func (f *Failure) Error() string { return f.Reason }

func (t *Twin) noteInvalid(r kube.Refusal) {
	known := slices.ContainsFunc(t.Invalid, func(o kube.Refusal) bool {
		return o.Key.GroupKind == r.Key.GroupKind && slices.Equal(Causes(o.Status), Causes(r.Status))
	})
	if !known {
		t.Invalid = append(t.Invalid, r)
	}
}

// Causes returns the fields that a refusal blames.
func Causes(status metav1.Status) []metav1.StatusCause {
	if status.Details == nil {
		return nil
	}
	return status.Details.Causes
}

var leadsToPods = sets.New("Pod", "PersistentVolumeClaim", "StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch")

// Incomplete tells whether pods may be missing, because they, their claims or their
// workloads were invalid.
func (t *Twin) Incomplete() bool {
	return slices.ContainsFunc(t.Invalid, func(r kube.Refusal) bool { return leadsToPods.Has(r.Key.GroupKind.String()) })
}

// IsInvalidValue tells whether a write was refused for a value in it, other
// than for its size.
func IsInvalidValue(status metav1.Status) bool {
	tooLong := slices.ContainsFunc(Causes(status), func(c metav1.StatusCause) bool { return c.Type == metav1.CauseTypeTooLong })
	return status.Code == http.StatusUnprocessableEntity && !tooLong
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

// discount leaves out what differs in another install.
func (f *Family) discount(other *Family) {
	others := &Family{byName: other.byName}
	for _, p := range other.Pods {
		if f.Named(p.Pod) != nil || others.alike(p) == nil {
			others.add(p, false)
		}
	}
	for _, p := range f.Pods {
		p.Stable, p.Volatile = other.Named(p.Pod) != nil, sets.New[string]()
		if match := others.Match(p.Pod); match != nil {
			for _, c := range fieldpath.Diff(p.Fields, match.Fields) {
				p.Volatile.Insert(c.Path)
			}
		}
	}
	f.condense()
}

// condense takes the volatile fields out, and merges the pods that are then alike and have
// no name to tell them by.
func (f *Family) condense() {
	pods := f.Pods
	*f = Family{Spec: f.Spec, Unfinished: f.Unfinished, byName: map[types.NamespacedName]*Pod{}}
	for _, p := range pods {
		for path := range p.Volatile {
			delete(p.Fields, path)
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
		if !o.Stable && o.Workload == p.Workload && maps.Equal(o.Fields, p.Fields) && history.Available(o.Object) == history.Available(p.Object) {
			return o
		}
	}
	return nil
}

// Stuck tells whether a family may lack pods that would have come after those it has.
func (t *Twin) Stuck(root kube.Key) bool {
	family := t.Under(root)
	neverCameUp := len(family.Pods) > 0 && !family.Up()
	return t.Incomplete() || neverCameUp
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

// repeats tells whether there were pods, and both installs gave them the same
// names and contents.
func (t *Twin) repeats() bool {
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
func (f *Family) Len() int {
	return f.Count(func(*Pod) bool { return true })
}

// Count is the number of pods that meet a condition.
func (f *Family) Count(meets func(*Pod) bool) (n int) {
	for _, p := range f.Pods {
		if meets(p) {
			n += p.Count
		}
	}
	return n
}

// Unnamed is the number of a workload's pods whose names are not stable.
func (f *Family) Unnamed(workload kube.Key) int {
	return f.Count(func(p *Pod) bool { return !p.Stable && p.Workload == workload })
}

// Replicas counts each workload's own pods, without those that they own in turn.
func (f *Family) Replicas() map[kube.Key]int {
	replicas := map[kube.Key]int{}
	for _, p := range f.Pods {
		if !p.Follower {
			replicas[p.Workload] += p.Count
		}
	}
	return replicas
}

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
