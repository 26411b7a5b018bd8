package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// doubtEmptyPass keeps a run that tested nothing from passing.
func (j *judge) doubtEmptyPass() {
	if len(j.doubts) > 0 {
		return
	}
	end := len(j.History)
	switch {
	case len(j.Pods) == 0:
		j.doubt("no pod was created, so there was no rollout to judge%s", j.lastWords(end))
	case !slices.ContainsFunc(j.Pods, everRan):
		j.doubt("no pod ever became ready; %s: %s", j.Pods[0].Key.Name, whyUnready(j.Pods[0].Pod(j.Pods[0].Doomed-1)))
	default:
		j.doubtIdleReleases()
	}
	for _, root := range j.Roots() {
		label := j.declaration(root).GroupLabel
		if label != "" && !slices.ContainsFunc(j.PodsUnder(root), func(p *timeline.Life) bool { return j.groupOf(p).labeled }) {
			j.doubt("no pod of %s has the declared group label %s", root, label)
		}
	}
}

func everRan(pod *timeline.Life) bool {
	return slices.ContainsFunc(pod.Versions, func(v timeline.Version) bool {
		return history.Available(pod.Pod(v.At)) || podstatus.Finished(pod.Pod(v.At))
	})
}

// lastWords quotes the last refusal or logged error, to hint at what went wrong.
func (j *judge) lastWords(before int) string {
	for _, e := range slices.Backward(j.History[:before]) {
		switch fact := e.Fact.(type) {
		case history.Complaint:
			return "; the operator last logged: " + fact.Text
		case history.Refusal:
			return "; " + fact.String() + ": " + fact.Status.Message
		}
	}
	return ""
}

// doubtIdleReleases asks of each release, wherever it ran until a rest, for a
// sign that it was reconciling. Without one, "it restarted nothing" is empty. A
// write is such a sign. A release that rightly had nothing to write must have
// begun a reconcile, and must write when given the inputs afresh.
func (j *judge) doubtIdleReleases() {
	release, reconciled, wrote := "", false, false
	shown := map[string]bool{"": true}
	rest := -1
	conclude := func() {
		if rest >= 0 && !shown[release] && !wrote && (!reconciled || !j.twinAt(rest).OperatorWrote) {
			j.doubt("release %s never showed that it was reconciling%s", release, j.lastWords(rest))
		}
		shown[release] = shown[release] || rest >= 0 || wrote
	}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Setting:
			if fact.Release != release {
				conclude()
				release, reconciled, wrote, rest = fact.Release, false, false, -1
			}
		case history.Reconcile:
			reconciled = reconciled || history.IsProcessOf(fact.Actor, release)
		case history.Request:
			// A command, or a controller with its own queue, does not report its reconciles.
			reconciled = reconciled || history.IsProcessOf(fact.Actor, release)
		case history.Write:
			wrote = wrote || history.IsProcessOf(fact.Actor, release) && j.OperatorActs(fact)
		case history.Settled:
			if fact.AtRest() && len(j.Pods) > 0 && j.Pods[0].Created < at {
				rest = at
			}
		}
	}
	conclude()
}
