package check

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
)

func (j *judge) bystanders() (found []Finding) {
	// untouched has the top-level objects that have been left alone since a rest.
	untouched := sets.New[kube.Key]()
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Settled:
			if fact.AtRest() {
				untouched.Insert(slices.DeleteFunc(j.InputsAt(at).Keys(), func(k kube.Key) bool { return len(j.PodsUnder(k)) == 0 })...)
			}
		case history.Setting, history.Fault, history.Started:
			clear(untouched)
		case history.Broken:
			j.touch(untouched, fact.Key, at)
		case history.Write:
			life := j.Of(fact.Object().GetUID())
			switch {
			case life == nil:
			case fact.Actor == history.User:
				j.touch(untouched, fact.Key, at)
			case life.IsPod() && !history.IsOperator(fact.Actor):
				// A pod that gets room at last, or finishes, is news to its owner.
				untouched.Delete(life.Root)
			case history.IsOperator(fact.Actor) && fact.Substantial() && life.Key != life.Root && untouched.Has(life.Root) && j.anyEditSinceRest(at):
				f := j.finding(at, at, life.Root, "the operator wrote to what an untouched object owns")
				f.Diff, f.cause, f.certain = storedDiff(fact), fmt.Sprint(f.Step.Number), true
				if life.IsPod() {
					f.Pods = []string{podName(life)}
				}
				found = append(found, f)
			}
		}
	}
	return found
}

// anyEditSinceRest is false when only time has passed. What an operator does on
// a schedule, such as renewing a certificate, is not done to a bystander.
func (j *judge) anyEditSinceRest(at int) bool {
	return slices.ContainsFunc(j.History[j.LastRest(at)+1:at], func(e history.Event) bool {
		w, _ := e.Fact.(history.Write)
		_, broken := e.Fact.(history.Broken)
		return broken || w.Actor == history.User
	})
}

// touch takes out the objects that a change to key may concern: the one that it
// belongs to, and those that name it or that it names. What belongs to none, such
// as a node or a ConfigMap, may concern them all.
func (j *judge) touch(untouched sets.Set[kube.Key], key kube.Key, at int) {
	lives := j.Named(key)
	life := lives[len(lives)-1]
	if then := cmp.Or(j.Find(key, at), j.Find(key, at-1)); then != nil {
		life = then
	}
	if len(j.PodsUnder(life.Root)) == 0 {
		clear(untouched)
	}
	untouched.Delete(life.Root)
	for other := range untouched {
		if other.Name != life.Root.Name && (j.stringsOf(other, at).Has(life.Root.Name) || j.stringsOf(life.Root, at).Has(other.Name)) ||
			other.Name == life.Root.Name && other.GroupKind != life.Root.GroupKind {
			untouched.Delete(other)
		}
	}
}
