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

// onlyStirred tells whether the run is an upgrade in which no edit so far asks for a rollout.
func (j *judge) onlyStirred(at int) bool {
	return j.Upgrade && !slices.ContainsFunc(j.EditsUpTo(at), j.canBeMissed)
}

// twinsOfGroup returns the twins that show how large a group is that was built between two
// moments. If no edit can have changed that, the twin of a switch will do, which is made anyway.
func (j *judge) twinsOfGroup(g group, from, to int) (twins []*twin.Twin) {
	for _, leg := range j.legs {
		takesItOver := leg.Previous != "" && leg.To > to && j.InputsAt(leg.From).Get(g.root) != nil
		if takesItOver && j.onlyStirred(max(to, leg.From)) {
			return []*twin.Twin{j.twinAt(leg.From)}
		}
	}
	for _, inputs := range j.InputsBetween(from, to) {
		twins = append(twins, j.twin(j.SettingAt(to), inputs))
	}
	return twins
}

// editsToWeigh returns those that a pod may lack at a rest. An upgrade lets each of its edits
// settle, so one that was missed shows at the very next rest.
func (j *judge) editsToWeigh(rest int) []*timeline.Edit {
	if j.Upgrade {
		return j.editsIn(span{j.LastRest(rest), rest})
	}
	return j.EditsUpTo(rest)
}
