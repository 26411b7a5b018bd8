package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// mixedRevisions finds a group that became ready with members from different edits, such as
// a leader with the old image and workers with the new. It looks whenever a pod becomes ready.
func (j *judge) mixedRevisions() (found []violation) {
	for _, root := range j.Roots() {
		if !j.declaration(root).Atomic {
			j.lacksDeclaration(MixedRevision, root, "its groups are not declared atomic")
		}
	}
	for at, e := range j.History {
		w, _ := e.Fact.(history.Write)
		before, _ := w.Before.(*corev1.Pod)
		after, _ := w.After.(*corev1.Pod)
		becomesReady := before != nil && after != nil && !history.Available(before) && history.Available(after)
		if !becomesReady || len(j.EditsUpTo(at)) < 2 {
			continue
		}
		pod := j.Of(after.UID)
		d := j.declaration(pod.Root)
		if !d.Atomic {
			continue
		}
		if d.GroupLabel == "" || j.groupOf(pod).labeled {
			found = append(found, j.mixedIn(j.groupOf(pod), at)...)
		}
	}
	return found
}

// mixture is a ready group whose members are not all as one edit left the inputs. It is
// a candidate for mixed-revision.
type mixture struct {
	members []*timeline.Life
	at      int
	// fits has, for each member, the edits whose twin it matches.
	fits map[*timeline.Life]sets.Set[*timeline.Edit]
}

// mixedIn judges a group, one of whose pods has just become ready.
func (j *judge) mixedIn(g group, at int) []violation {
	// What a deleted object has left for the garbage collector is no part of its namesake's group.
	members := slices.DeleteFunc(timeline.Running(j.groups()[g], at), func(pod *timeline.Life) bool { return j.ownerDeleted(disruption{at, pod}) })
	if len(members) < 2 || !allAvailable(members, at) || j.onlyStirred(g.root, at) {
		return nil
	}
	if least, _ := j.sizes(g, 0, at); len(members) < least {
		return nil
	}
	// The twins of earlier inputs are not needed if all are as the latest have them.
	if !slices.ContainsFunc(members, func(pod *timeline.Life) bool { return !j.isAsInstalled(pod, at) }) {
		return nil
	}
	m := mixture{members, at, map[*timeline.Life]sets.Set[*timeline.Edit]{}}
	common := sets.New(j.EditsUpTo(at)...)
	for _, pod := range members {
		m.fits[pod] = j.fits(pod, at)
		common = common.Intersection(m.fits[pod])
	}
	if len(common) > 0 || mixtureExcuses.excused(j, g.root, m) {
		return nil
	}
	one, other := j.atOdds(m, true)
	return []violation{j.explainMixed(g, members, one, other, at)}
}

// agreeButForUnknown leaves out the members that fit no inputs. Those were built some
// other way, as by an earlier release, and show nothing.
func (j *judge) agreeButForUnknown(m mixture) bool {
	_, other := j.atOdds(m, false)
	return other == nil
}

// agreeButForStuck also lets a member fit a twin that lacks its counterpart. If a fresh
// install's leader cannot start, it has no workers, and cannot say what those would be like.
func (j *judge) agreeButForStuck(m mixture) bool {
	_, other := j.atOdds(m, true)
	return other == nil
}

// atOdds returns two members that no one edit accounts for, or nil if there are none.
func (j *judge) atOdds(m mixture, allowStuck bool) (one, other *timeline.Life) {
	possible := sets.New(j.EditsUpTo(m.at)...)
	for _, pod := range m.members {
		fits := m.fits[pod]
		if len(fits) == 0 {
			continue
		}
		if allowStuck {
			fits = fits.Union(j.stuckBefore(pod, len(m.members), m.at))
		}
		if fits.IsSuperset(possible) {
			continue
		}
		possible = possible.Intersection(fits)
		if len(possible) == 0 {
			return one, pod
		}
		one = pod
	}
	return nil, nil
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

// isAsInstalled tells whether a pod is in all things like its counterpart in a fresh install.
func (j *judge) isAsInstalled(pod *timeline.Life, at int) bool {
	now := j.view(pod, at, at)
	counterpart := j.twinAt(at).Under(pod.Root).Match(now)
	if counterpart == nil {
		return false
	}
	return !slices.ContainsFunc(fieldpath.Diff(now.Fields, counterpart.Fields), func(c fieldpath.Change) bool {
		return !counterpart.Volatile.Has(c.Path) && j.isReal(c) && !j.isPlacement(c, pod.Root)
	})
}

// fits returns the edits whose twin a pod matches, on the paths where those
// twins differ.
func (j *judge) fits(pod *timeline.Life, at int) sets.Set[*timeline.Edit] {
	now, first := j.view(pod, at, at), j.view(pod, pod.Created, at)
	counterparts := map[*timeline.Edit]*twin.Pod{}
	// A path tells edits apart unless it also moves for a reason that needs no restart.
	telling, untelling := sets.New[string](), sets.New[string]()
	var previous *twin.Pod
	for _, e := range j.EditsUpTo(at) {
		counterpart := j.twin(j.SettingAt(at), e.After).Under(pod.Root).Match(now)
		if counterpart == nil {
			continue
		}
		for _, c := range twin.Changes(previous, counterpart) {
			if j.isReal(c) && !j.isPlacement(c, pod.Root) && !effective.IsConfig(c.Path) && !j.effect(e, j.SettingAt(at), pod.Root).scales {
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
			hadOnce := effective.IsMetadata(path) && first.Fields.At(path) == want
			return !counterpart.Volatile.Has(path) && now.Fields.At(path) != want && !hadOnce
		}) {
			fits.Insert(e)
		}
	}
	return fits
}

func (j *judge) explainMixed(g group, members []*timeline.Life, one, other *timeline.Life, at int) violation {
	latest := func(pod *timeline.Life) *timeline.Edit {
		return slices.MaxFunc(j.fits(pod, at).UnsortedList(), func(a, b *timeline.Edit) int { return a.At - b.At })
	}
	if latest(one).At > latest(other).At {
		one, other = other, one
	}
	f := j.violation(at, max(one.Created, other.Created), g.root, "a group is ready with members of different revisions")
	f.Pods, f.cause = podNames(members), fmt.Sprint(g.root, latest(one).At, latest(other).At)
	for _, pod := range []*timeline.Life{one, other} {
		f.Notes = append(f.Notes, fmt.Sprintf("%s is as step %d left the inputs", pod.Key.Name, j.StepAt(latest(pod).At).Number))
	}
	view := j.view(other, at, at)
	match := func(e *timeline.Edit) *twin.Pod { return j.twin(j.SettingAt(at), e.After).Under(g.root).Match(view) }
	f.Diff = slices.DeleteFunc(twin.Changes(match(latest(one)), match(latest(other))), func(c fieldpath.Change) bool { return !j.isReal(c) })
	return f
}
