package check

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

func (j *judge) unsettled() (found []Finding) {
	since := 0
	for at, e := range j.History {
		settled, ok := e.Fact.(history.Settled)
		switch {
		case !ok:
			continue
		case settled.Clean && !settled.Quiet:
			found = append(found, j.churn(since, at))
		case settled.Clean:
			if found = append(found, j.refusedForEver(since, at)...); j.Restored {
				break
			}
			for _, root := range union(slices.Clone(j.Roots()), j.InputsAt(at).Keys(), func(k kube.Key) kube.Key { return k }) {
				found = append(found, j.stuck(root, at)...)
			}
		}
		since = at
	}
	return found
}

// churn names what was written most in a wait that never ended.
func (j *judge) churn(from, to int) Finding {
	type habit struct {
		actor, kind string
		verb        kube.Verb
	}
	counts, last := map[habit]int{}, map[habit]int{}
	for at := from; at < to; at++ {
		if w, ok := j.History[at].Fact.(history.Write); ok && w.Substantial() {
			h := habit{w.Actor, w.Key.Kind, w.Verb}
			counts[h]++
			last[h] = at
		}
	}
	// The operator's share counts double: the built-ins mostly follow its lead.
	weight := func(h habit) int {
		if history.IsOperator(h.actor) {
			return 2*counts[h] + 2
		}
		return counts[h]
	}
	habits := slices.SortedFunc(maps.Keys(counts), func(a, b habit) int { return cmp.Or(weight(b)-weight(a), last[a]-last[b]) })
	f := j.finding(to, to, kube.Key{}, "writes never stop")
	if len(habits) > 0 {
		w := j.WriteAt(last[habits[0]])
		f = j.finding(to, last[habits[0]], j.Of(w.Object().GetUID()).Root, f.Summary)
		f.Diff = storedDiff(w)
	}
	for _, h := range habits[:min(len(habits), 3)] {
		f.Notes = append(f.Notes, fmt.Sprintf("%s: %s %s, %d times before the wait was given up", h.actor, h.verb, h.kind, counts[h]))
	}
	f.cause, f.certain = f.Summary, true
	return f
}

// refusedForEver finds writes that the operator was still retrying in vain when
// all else had stopped. Not found, conflict and too many requests are answers
// that correct operators get as a matter of course.
func (j *judge) refusedForEver(from, to int) (found []Finding) {
	const persistent = 3
	tries, last := map[kube.Request]int{}, map[kube.Request]int{}
	for at := from; at < to; at++ {
		switch fact := j.History[at].Fact.(type) {
		case history.Write:
			if fact.Substantial() {
				clear(tries)
			}
			delete(tries, fact.Request)
		case history.Refusal:
			if history.IsOperator(fact.Actor) && !history.Chatter(fact.Key) &&
				!slices.Contains([]int32{http.StatusNotFound, http.StatusConflict, http.StatusTooManyRequests}, fact.Status.Code) {
				tries[fact.Request]++
				last[fact.Request] = at
			}
		}
	}
	for _, request := range slices.SortedFunc(maps.Keys(tries), func(a, b kube.Request) int { return last[a] - last[b] }) {
		refusal, _ := j.History[last[request]].Fact.(history.Refusal)
		// If a fresh install is refused too, the invalid value comes from the inputs.
		if tries[request] < persistent || twin.IsInvalidValue(refusal.Status) && j.twinAt(to).Invalid.Has(request.Key.GroupKind) {
			continue
		}
		f := j.finding(to, last[request], kube.Key{}, "a write of the operator's is refused for ever")
		f.Notes = []string{fmt.Sprintf("the API server says: %.400s", refusal.Status.Message)}
		f.cause = fmt.Sprint(request.Verb, request.Key.GroupKind, refusal.Status.Code)
		found = append(found, f)
	}
	return found
}

// stuck finds what is wrong with the pods under one top-level object at a rest.
func (j *judge) stuck(root kube.Key, at int) (found []Finding) {
	report := func(pod *timeline.Life, summary, detail string) {
		f := j.finding(at, pod.Created, root, summary)
		if pod.Doomed < at {
			f = j.finding(at, pod.Doomed, root, summary)
		}
		f.Pods, f.Notes = []string{podName(pod)}, append([]string{pod.Key.Name + ": " + detail}, j.lastComplaint(at)...)
		f.cause = fmt.Sprint(root, summary)
		found = append(found, f)
	}
	t := j.twinAt(at)
	pods, family := liveAt(j.PodsUnder(root), at), t.Under(root)
	// Pods may wait on any pod that the inputs keep from starting.
	excused := t.Restless || len(t.Invalid) > 0 || j.unplaceable(pods, at) ||
		slices.ContainsFunc(family.Pods, func(p *twin.Pod) bool { return j.stated(p.Object, root, at) }) ||
		slices.ContainsFunc(pods, func(p *timeline.Life) bool { return j.statedOnlyHere(p.Pod(at), root, at) })
	present := 0
	for _, pod := range j.PodsUnder(root) {
		if !pod.Exists(at) {
			continue
		}
		present++
		switch p := pod.Pod(at); {
		case !pod.Live(at):
			report(pod, "pods stay terminating", fmt.Sprint("its finalizers are ", p.Finalizers))
		case !history.Available(p) && !podstatus.Finished(p) && !excused:
			report(pod, "pods stay unready, for no reason that the inputs state", whyUnready(p))
		}
	}
	if want := unfinished(family); len(found) == 0 && present < want && !excused && !j.onHold(root, at) {
		f := j.finding(at, at, root, fmt.Sprintf("there are %d pods, where a fresh install has %d", present, want))
		f.Pods, f.Notes, f.cause = j.missing(family, at), j.lastComplaint(at), fmt.Sprint(root, "fewer")
		found = append(found, f)
	}
	return found
}

func unfinished(family *twin.Family) (n int) {
	for _, p := range family.Pods {
		if !podstatus.Finished(p.Object) {
			n += p.Count
		}
	}
	return n
}

func (j *judge) missing(family *twin.Family, at int) (names []string) {
	for _, p := range family.Pods {
		if p.Stable && j.Find(kube.KeyOf(p.Object), at) == nil {
			names = append(names, p.Object.Namespace+"/"+p.Object.Name)
		}
	}
	return names
}
