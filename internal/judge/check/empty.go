package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// doubtEmptyPass is the floor under the evidence for each object. It holds where there
// is no object to have any, and for the runs of a search.
func (j *judge) doubtEmptyPass(legs []Leg) {
	if len(j.doubts) > 0 {
		return
	}
	switch {
	case len(j.Pods) == 0:
		j.doubt("no pod was created, so there was no rollout to judge%s", j.lastWords(kube.Key{}, len(j.History)))
	case !slices.ContainsFunc(j.Pods, everRan):
		j.doubt("no pod ever became ready; %s: %s", j.Pods[0].Key.Name, whyUnready(j.Pods[0].Pod(j.Pods[0].Doomed-1)))
	default:
		j.doubtIdleReleases(legs)
	}
	for _, root := range j.Roots() {
		label := j.declaration(root).GroupLabel
		if label != "" && !slices.ContainsFunc(j.PodsUnder(root), func(p *timeline.Life) bool { return j.groupOf(p).labeled }) {
			j.doubt("no pod of %s has the declared group label %s", root, label)
		}
	}
}

// doubtIdleReleases asks of each release that ran until a rest for any sign that it was
// reconciling. A write is such a sign. A release that rightly had nothing to write must
// have called the API, and must write when given the inputs afresh.
func (j *judge) doubtIdleReleases(judged []Leg) {
	shown := map[string]bool{"": true}
	for _, leg := range judged {
		shown[leg.To] = shown[leg.To] || slices.ContainsFunc(leg.Objects, func(v Verdict) bool { return v.Proof != "" })
	}
	for _, leg := range j.legs {
		called, wrote := j.signsOfLife(leg)
		rests := j.restsIn(max(leg.From, j.Pods[0].Created), leg.To)
		if len(rests) > 0 && !shown[leg.Release] && !wrote {
			rest := rests[len(rests)-1]
			if !called || !j.twinAt(rest).OperatorWrote {
				j.doubt("release %s never showed that it was reconciling%s", leg.Release, j.lastWords(kube.Key{}, rest))
			}
		}
		shown[leg.Release] = shown[leg.Release] || wrote || len(rests) > 0
	}
}

func (j *judge) signsOfLife(leg evidence.Leg) (called, wrote bool) {
	for _, e := range j.History[leg.From:leg.To] {
		switch fact := e.Fact.(type) {
		case history.Reconcile:
			called = called || history.IsProcessOf(fact.Actor, leg.Release)
		case history.Request:
			called = called || history.IsProcessOf(fact.Actor, leg.Release)
		case history.Write:
			if history.IsProcessOf(fact.Actor, leg.Release) && j.OperatorActs(fact) {
				wrote = true
			}
		}
	}
	return called, wrote
}

// podless is empty if some pods name no owner, since they may be any object's.
func (j *judge) podless() (keys []kube.Key) {
	for _, root := range j.Roots() {
		if lives := j.Named(root); len(lives) == 0 || lives[0].Creator != history.User {
			return nil
		}
	}
	for _, life := range j.Lives {
		if life.Creator == history.User && life.IsCustom() && len(j.PodsUnder(life.Key)) == 0 && !slices.Contains(keys, life.Key) {
			keys = append(keys, life.Key)
		}
	}
	return keys
}
