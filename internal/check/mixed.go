package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

func (j *judge) mixedRevisions() (found []Finding) {
	for _, root := range j.Roots() {
		if !j.declaration(root).Atomic {
			j.skip(declare.MixedRevision, root, "its groups are not declared atomic")
		}
	}
	for at, e := range j.History {
		w, _ := e.Fact.(history.Write)
		before, _ := w.Before.(*corev1.Pod)
		after, _ := w.After.(*corev1.Pod)
		if before == nil || after == nil || history.Available(before) || !history.Available(after) || len(j.EditsUpTo(at)) < 2 {
			continue
		}
		pod := j.Of(after.UID)
		if d := j.declaration(pod.Root); d.Atomic && (d.GroupLabel == "" || j.groupOf(pod).labeled) {
			found = append(found, j.mixedIn(j.groupOf(pod), at)...)
		}
	}
	return found
}

// mixedIn judges a group, one of whose pods has just become ready.
func (j *judge) mixedIn(g group, at int) []Finding {
	members := liveAt(j.groups()[g], at)
	if len(members) < 2 || !allAvailable(members, at) {
		return nil
	}
	if least, _ := j.sizes(g, 0, at); len(members) < least {
		return nil
	}
	edits := j.EditsUpTo(at)
	possible := sets.New(edits...)
	var witness *timeline.Life // the member that last narrowed the possibilities
	for _, pod := range members {
		fits := j.fits(pod, at)
		// A member that fits no inputs was built some other way, and shows nothing.
		if len(fits) == 0 {
			continue
		}
		if fits = fits.Union(j.stuckBefore(pod, len(members), at)); fits.IsSuperset(possible) {
			continue
		}
		if possible = possible.Intersection(fits); len(possible) == 0 {
			return []Finding{j.explainMixed(g, members, witness, pod, at)}
		}
		witness = pod
	}
	return nil
}

// stuckBefore returns the edits whose twin may not have got as far as one of a group's
// members, and so cannot say what that would be like.
func (j *judge) stuckBefore(pod *timeline.Life, members, at int) sets.Set[*timeline.Edit] {
	edits, label := sets.New[*timeline.Edit](), j.declaration(pod.Root).GroupLabel
	for _, e := range j.EditsUpTo(at) {
		t := j.twin(j.SettingAt(at), e.After)
		family := t.Under(pod.Root)
		if !t.Stuck(pod.Root) || family.Named(j.view(pod, at, at)) != nil {
			continue
		}
		largest := 0
		for _, size := range family.Sizes(label) {
			largest = max(largest, size)
		}
		if label == "" {
			largest = family.Len()
		}
		if largest < members {
			edits.Insert(e)
		}
	}
	return edits
}

// fits returns the edits whose twin a pod matches, on the paths where those
// twins differ.
func (j *judge) fits(pod *timeline.Life, at int) sets.Set[*timeline.Edit] {
	now, first := j.view(pod, at, at), j.view(pod, pod.Created, at)
	counterparts, telling, untelling := map[*timeline.Edit]*twin.Pod{}, sets.New[string](), sets.New[string]()
	var previous *twin.Pod
	for _, e := range j.EditsUpTo(at) {
		counterpart := j.twin(j.SettingAt(at), e.After).Under(pod.Root).Match(now)
		if counterpart == nil {
			continue
		}
		for _, c := range twin.Changes(previous, counterpart) {
			if j.isReal(c) && !j.isPlacement(c, pod.Root) && !effective.IsConfig(c.Path) && !onlyChanges(e, isReplicaCount) {
				telling.Insert(c.Path)
			} else {
				untelling.Insert(c.Path)
			}
		}
		counterparts[e], previous = counterpart, counterpart
	}
	paths := telling.Difference(untelling).UnsortedList()
	fits := sets.New[*timeline.Edit]()
	for e, counterpart := range counterparts {
		// Labels can be changed in place, one pod after another.
		if !slices.ContainsFunc(paths, func(path string) bool {
			want := counterpart.Fields.At(path)
			return !counterpart.Volatile.Has(path) && now.Fields.At(path) != want && (!effective.IsMetadata(path) || first.Fields.At(path) != want)
		}) {
			fits.Insert(e)
		}
	}
	return fits
}

func (j *judge) explainMixed(g group, members []*timeline.Life, one, other *timeline.Life, at int) Finding {
	latest := func(pod *timeline.Life) *timeline.Edit {
		return slices.MaxFunc(j.fits(pod, at).UnsortedList(), func(a, b *timeline.Edit) int { return a.At - b.At })
	}
	if latest(one).At > latest(other).At {
		one, other = other, one
	}
	f := j.finding(at, max(one.Created, other.Created), g.root, "a group is ready with members of different revisions")
	f.Pods, f.cause = podNames(members), fmt.Sprint(g.root, latest(one).At, latest(other).At)
	for _, pod := range []*timeline.Life{one, other} {
		f.Notes = append(f.Notes, fmt.Sprintf("%s is as step %d left the inputs", pod.Key.Name, j.StepAt(latest(pod).At).Number))
	}
	view := j.view(other, at, at)
	match := func(e *timeline.Edit) *twin.Pod { return j.twin(j.SettingAt(at), e.After).Under(g.root).Match(view) }
	f.Diff = slices.DeleteFunc(twin.Changes(match(latest(one)), match(latest(other))), func(c fieldpath.Change) bool { return !j.isReal(c) })
	return f
}
