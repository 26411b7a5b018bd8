package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// intrusion is a write of the operator's to what a top-level object owns, though that
// object has been left alone since a rest. It is a candidate for bystander.
type intrusion struct {
	at      int
	written *timeline.Life
	// touched has the top-level objects that the scenario has touched since that rest.
	touched []kube.Key
}

// bystanders finds the operator writing to one object's children when only another was edited,
// as it does if a selector is too wide. An object is untouched from a rest until the user or
// Kubernetes changes anything under it. A fault, a restart or a new release touches them all.
func (j *judge) bystanders() (found []violation) {
	untouched := sets.New[kube.Key]()
	var touched []kube.Key
	touch := func(key kube.Key, at int) {
		root := j.rootOfKey(key, at)
		untouched.Delete(root)
		touched = append(touched, root)
	}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Settled:
			if fact.AtRest() {
				untouched.Insert(slices.DeleteFunc(j.InputsAt(at).Keys(), func(k kube.Key) bool { return len(j.PodsUnder(k)) == 0 })...)
				touched = nil
			}
		case history.Setting, history.Fault, history.Started:
			clear(untouched)
		case history.Broken:
			touch(fact.Key, at)
		case history.Write:
			life := j.Of(fact.Object().GetUID())
			switch {
			case life == nil:
			case fact.Actor == history.User:
				touch(fact.Key, at)
			case !history.IsOperator(fact.Actor):
				// A pod that gets room at last, or finishes, is news to its owner.
				if life.IsPod() {
					untouched.Delete(life.Root)
				}
			case !fact.Substantial() || life.Key == life.Root || !untouched.Has(life.Root):
			case !intrusionExcuses.excused(j, life.Root, intrusion{at, life, touched}):
				found = append(found, j.intruded(life, at))
			}
		}
	}
	return found
}

func (j *judge) intruded(written *timeline.Life, at int) violation {
	f := j.violation(at, at, written.Root, "the operator wrote to what an untouched object owns")
	f.Diff, f.cause, f.certain = storedDiff(j.WriteAt(at)), fmt.Sprint(f.Step.Number), true
	if written.IsPod() {
		f.Pods = []string{podName(written)}
	}
	return f
}

// rootOfKey returns the top-level object above whatever has, or last had, a key.
func (j *judge) rootOfKey(key kube.Key, at int) kube.Key {
	lives := j.Named(key)
	return cmp.Or(j.Find(key, at), j.Find(key, at-1), lives[len(lives)-1]).Root
}

// sharedInputTouched is for a change to what has no pods of its own, such as a node or
// a ConfigMap, and so may concern any object.
func (j *judge) sharedInputTouched(i intrusion) bool {
	return slices.ContainsFunc(i.touched, func(root kube.Key) bool { return len(j.PodsUnder(root)) == 0 })
}

// relatedObjectTouched is for objects of which one names the other, or that are of
// different kinds and share a name.
func (j *judge) relatedObjectTouched(i intrusion) bool {
	owner := i.written.Root
	return slices.ContainsFunc(i.touched, func(other kube.Key) bool {
		if other.Name == owner.Name {
			return other.GroupKind != owner.GroupKind
		}
		return j.writtenIn(owner, i.at).values.Has(other.Name) || j.writtenIn(other, i.at).values.Has(owner.Name)
	})
}

// coOwnerTouched is for what several objects own together, such as one Service for all
// of a kind. Pods and workloads are never shared: to own another's is to take them.
func (j *judge) coOwnerTouched(i intrusion) bool {
	isOrHasPods := slices.ContainsFunc(j.PodsUnder(i.written.Root), func(pod *timeline.Life) bool {
		return pod == i.written || slices.Contains(j.Owners(pod, pod.Created), i.written)
	})
	if isOrHasPods {
		return false
	}
	owners := slices.Concat(i.written.At(i.at-1).GetOwnerReferences(), i.written.At(i.at).GetOwnerReferences())
	return slices.ContainsFunc(owners, func(ref metav1.OwnerReference) bool {
		owner := j.Of(ref.UID)
		return owner != nil && slices.Contains(i.touched, owner.Root)
	})
}

// maySelectWhatChanged is for the configuration of an object that selects others, as a monitoring
// agent selects the scrape definition that the operator makes for each object.
func (j *judge) maySelectWhatChanged(i intrusion) bool {
	isConfig := i.written.Key.Kind == "ConfigMap" || i.written.Key.Kind == "Secret"
	if !isConfig || !selectsObjects(j.Object(i.written.Root, i.at)) {
		return false
	}
	rest := j.LastRest(i.at)
	changesCustomPart := func(at int) bool {
		w := j.WriteAt(at)
		part := j.Of(w.Object().GetUID())
		return rest < at && at < i.at && w.Substantial() && part.IsCustom() && part.Key != part.Root
	}
	return slices.ContainsFunc(i.touched, func(root kube.Key) bool { return slices.ContainsFunc(j.WritesUnder(root), changesCustomPart) })
}

// selectsObjects tells whether a spec has a field such as ruleSelector or selectAll.
func selectsObjects(o kube.Object) bool {
	if o == nil {
		return false
	}
	return slices.ContainsFunc(tree.Keys(tree.As[tree.Map](fieldpath.Content(o), "spec")), func(field string) bool {
		isForPods := field == "selector" || field == "nodeSelector"
		return !isForPods && strings.Contains(strings.ToLower(field), "select")
	})
}

// onlyTimePassed is for a write with no edit before it, or none for a long while.
func (j *judge) onlyTimePassed(i intrusion) bool { return len(i.touched) == 0 || j.followsLull(i.at) }
