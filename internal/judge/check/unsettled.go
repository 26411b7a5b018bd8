package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/cron"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// unsettled judges the end of each wait that no fault stood in the way of. The cluster
// may never have come to rest, or have done so with writes refused or pods stalled.
func (j *judge) unsettled() (found []violation) {
	since := 0
	for at, e := range j.History {
		settled, ok := e.Fact.(history.Settled)
		if !ok {
			continue
		}
		if settled.Clean && !settled.Quiet && !churnExcuses.excused(j, kube.Key{}, endlessWait{since, at}) {
			found = append(found, j.churn(since, at))
		}
		if settled.AtRest() {
			found = append(found, j.refusedForEver(since, at)...)
			found = append(found, j.stalls(at)...)
		}
		since = at
	}
	return found
}

// endlessWait is the moments between which the writes never stopped.
type endlessWait struct{ from, to int }

// keepsSchedule is true if the user asked for work every few minutes, and the writes were slow
// enough to be that work. Nothing has then been tested, and a doubt says so.
func (j *judge) keepsSchedule(wait endlessWait) bool {
	const leastFirings = 10
	lasted := j.History[wait.to].At - j.History[wait.from].At
	for _, o := range j.InputsAt(wait.to).Objects() {
		if schedule, ok := cron.Frequent(o.Object); ok && lasted >= leastFirings*schedule.Period {
			j.doubt("%s has the schedule %q, so the cluster never rests; leave it out, or make it hourly or rarer", kube.KeyOf(o), schedule.Text)
			return true
		}
	}
	return false
}

// churn names what was written most in a wait that never ended.
func (j *judge) churn(from, to int) violation {
	// sort is writes that are alike.
	type sort struct {
		actor, kind string
		verb        kube.Verb
	}
	counts, last := map[sort]int{}, map[sort]int{}
	for at := from; at < to; at++ {
		if w, ok := j.History[at].Fact.(history.Write); ok && w.Substantial() {
			h := sort{w.Actor, w.Key.Kind, w.Verb}
			counts[h]++
			last[h] = at
		}
	}
	// The operator's share counts double: the built-ins mostly follow its lead.
	weight := func(h sort) int {
		if history.IsOperator(h.actor) {
			return 2*counts[h] + 2
		}
		return counts[h]
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b sort) int { return cmp.Or(weight(b)-weight(a), last[a]-last[b]) })
	f := j.violation(to, to, kube.Key{}, "writes never stop")
	if len(commonest) > 0 {
		w := j.WriteAt(last[commonest[0]])
		f = j.violation(to, last[commonest[0]], j.Of(w.Object().GetUID()).Root, f.Summary)
		f.Diff = storedDiff(w)
	}
	for _, h := range commonest[:min(len(commonest), 3)] {
		f.Notes = append(f.Notes, fmt.Sprintf("%s: %s %s, %d times before the wait was given up", h.actor, h.verb, h.kind, counts[h]))
	}
	f.cause, f.certain = f.Summary, true
	return f
}
