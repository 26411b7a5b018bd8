package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// A twin of a command costs seconds. An upgrade has no faults, so much of what a twin would
// say of it can be read from the run itself.

// isFreshInstall tells whether, at a moment of an upgrade, an object is its own twin: it was
// made under the release that runs, and has not been edited since.
func (j *judge) isFreshInstall(root kube.Key, at int) bool {
	life := j.Find(root, at)
	if !j.Upgrade || j.Restored || life == nil || life.Creator != history.User {
		return false
	}
	return life.Created > j.legAt(at).From && j.InputsAt(at).Get(root) == j.InputsAt(life.Created).Get(root)
}

// isYetToCome tells whether an object is one that the user makes after a moment. No twin of that
// moment has it.
func (j *judge) isYetToCome(root kube.Key, at int) bool {
	last := j.Find(root, len(j.History)-1)
	return last != nil && last.Creator == history.User && j.InputsAt(at).Get(root) == nil
}

// keptItsPods tells whether, since the rest before, an object of an upgrade has had no edit
// and no other release, and has lost no pod. It then lacks none that it did not lack then.
func (j *judge) keptItsPods(root kube.Key, rest int) bool {
	earlier := j.restsIn(j.legAt(rest).From, rest)
	if !j.Upgrade || len(earlier) == 0 {
		return false
	}
	before := slices.Max(earlier)
	input := j.InputsAt(rest).Get(root)
	return input != nil && input == j.InputsAt(before).Get(root) && len(j.Running(root, rest)) >= len(j.Running(root, before))
}

// scaledInProportion tells whether an object's pods have followed its count of replicas
// between two moments, each replica having as many as before.
func (j *judge) scaledInProportion(root kube.Key, from, to int) bool {
	before, after := j.Object(root, from), j.Object(root, to)
	if before == nil || after == nil {
		return false
	}
	askedBefore, _, _ := j.asked(before, from)
	askedAfter, _, _ := j.asked(after, to)
	had, has := len(j.Running(root, from)), len(j.Running(root, to))
	return had > 0 && askedBefore > 0 && askedAfter != askedBefore && has*askedBefore == had*askedAfter
}

// sameSince returns the earliest rest from which, up to this one, an object of an upgrade has had
// no edit and no other release, and just as many pods.
func (j *judge) sameSince(root kube.Key, rest int) int {
	for j.keptItsPods(root, rest) && len(j.Running(root, rest)) == len(j.Running(root, j.LastRest(rest))) {
		rest = j.LastRest(rest)
	}
	return rest
}

// onlyStirred tells whether the run is an upgrade in which no edit since an object was made asks
// for a rollout.
func (j *judge) onlyStirred(root kube.Key, at int) bool {
	made := -1
	if life := j.Find(root, at); life != nil {
		made = life.Created
	}
	return j.Upgrade && !slices.ContainsFunc(j.editsIn(span{made, at}), j.canBeMissed)
}

// twinsOfGroup returns the twins that show how large a group is that was built between two
// moments. If no edit has changed that, the twin of a switch will do, which is made anyway.
func (j *judge) twinsOfGroup(g group, from, to int) (twins []*twin.Twin) {
	for _, leg := range j.legs {
		takesItOver := leg.Previous != "" && leg.To > to && j.InputsAt(leg.From).Get(g.root) != nil
		until := max(to, leg.From)
		if takesItOver && (j.onlyStirred(g.root, until) || j.keptItsSize(g, leg.From, to)) {
			return []*twin.Twin{j.twinAt(leg.From)}
		}
	}
	for _, inputs := range j.InputsBetween(from, to) {
		twins = append(twins, j.twin(j.SettingAt(to), inputs))
	}
	return twins
}

// keptItsSize tells whether a group of an upgrade was as large as in the twin of a switch at every
// rest at which it had pods, up to the first after a moment.
func (j *judge) keptItsSize(g group, switched, to int) bool {
	if !j.Upgrade {
		return false
	}
	want, known := j.groupSizes(j.twinAt(switched).Under(g.root), g.root)[g.name]
	if !known {
		return false
	}
	for _, rest := range j.restsIn(0, len(j.History)) {
		size := len(timeline.Running(j.groups()[g], rest))
		if size > 0 && size != want {
			return false
		}
		if rest >= to {
			return true
		}
	}
	return false
}

// editsToWeigh returns those that a pod may lack at a rest. An upgrade lets each of its edits
// settle, so one that was missed shows at the very next rest.
func (j *judge) editsToWeigh(rest int) []*timeline.Edit {
	if j.Upgrade {
		return j.editsIn(span{j.LastRest(rest), rest})
	}
	return j.EditsUpTo(rest)
}
