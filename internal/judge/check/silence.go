package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// No container runs, so a pod says only what the user's rules have it say. An operator that gets
// no answer may wait for ever, or take the pod for broken. Neither is its fault, and neither shows
// what it would do on a real cluster. So such an object is not tested: never passed, and never
// blamed. An operator that asks, and goes on regardless, is judged as any other.

// podCall is a call, and the top-level object of its pod. That is zero for a call to any pod.
type podCall struct {
	history.Call
	at   int
	root kube.Key
}

// findCalls returns those that got no real answer.
func (j *judge) findCalls() (calls []podCall) {
	connected := false
	for at, e := range j.History {
		call, ok := e.Fact.(history.Call)
		if !ok {
			continue
		}
		connected = connected || call.Outcome == history.Answered && call.Port != 0
		if pod := j.Find(call.Pod, at); pod != nil && call.Silent() {
			calls = append(calls, podCall{call, at, pod.Root})
		} else if call.Pod.Name == "" {
			calls = append(calls, podCall{Call: call, at: at})
		}
	}
	// An operator that reaches its pods through the API server needs no route to them.
	return slices.DeleteFunc(calls, func(c podCall) bool { return c.Pod.Name == "" && connected })
}

// silentCalls returns those to an object's pods between two moments, and any that could not be
// seen. With no object, it is those to any pod.
func (j *judge) silentCalls(root kube.Key, from, to int) (calls []podCall) {
	for _, c := range j.calls() {
		unseen := c.Pod.Name == ""
		toObject := c.root == root || root == kube.Key{}
		if unseen || toObject && from <= c.at && c.at < to {
			calls = append(calls, c)
		}
	}
	return calls
}

// lastSilentCalls returns those after which the release did nothing more to an object's parts.
func (j *judge) lastSilentCalls(root kube.Key, at int) []podCall {
	if len(j.calls()) == 0 {
		return nil
	}
	return j.silentCalls(root, j.lastActOnParts(root, at), at)
}

// lastActOnParts returns the moment at which the release last changed one of an object's parts, or
// else that at which it began.
func (j *judge) lastActOnParts(root kube.Key, at int) int {
	since := at - 1
	for ; since > j.legAt(at).From; since-- {
		w, ok := j.History[since].Fact.(history.Write)
		if ok && w.Substantial() && j.OperatorActs(w) && w.Key != root && j.Of(w.Object().GetUID()).Root == root {
			break
		}
	}
	return since
}

// silenceBehind returns the silent calls that may be why a check fired.
func (j *judge) silenceBehind(f violation) []podCall {
	if len(j.calls()) == 0 || f.Rejected {
		return nil
	}
	if calls := j.silenceAbove(f.root(), f.At); len(calls) > 0 {
		return calls
	}
	sinceRest := max(j.LastRest(f.At), 0)
	if settled, ok := j.History[f.At].Fact.(history.Settled); ok && !settled.Quiet {
		return j.silentCalls(f.root(), sinceRest, f.At)
	}
	switch {
	case f.isOfWaiting():
		return j.lastSilentCalls(f.root(), f.At)
	case f.Check == SpuriousRollout || f.Check == Unavailable:
		// A pod that comes back different was not restarted for being silent.
		w := j.WriteAt(f.At)
		if history.IsOperator(w.Actor) && len(f.Diff) == 0 {
			return slices.DeleteFunc(j.silentCalls(f.root(), sinceRest, f.At), func(c podCall) bool { return c.Pod != w.Key })
		}
	}
	return nil
}

// isOfWaiting tells whether an operator that waits on an object would be enough to cause it.
func (f violation) isOfWaiting() bool {
	return !f.Rejected && f.root().Name != "" && slices.Contains([]string{MissedRollout, Unsettled, Stranded, ServiceOutage}, f.Check)
}

// silenceAbove returns the silent calls to the pods of another object, which has adopted this one
// and had its spec rewritten. The operator may have got that far here, and not in a fresh install.
func (j *judge) silenceAbove(root kube.Key, at int) []podCall {
	life := j.Find(root, at)
	if life == nil {
		return nil
	}
	owner := j.Owner(life.At(at))
	if owner == nil {
		return nil
	}
	from := j.legAt(at).From
	rewritten := slices.ContainsFunc(j.WritesUnder(root), func(when int) bool {
		w := j.WriteAt(when)
		isOfSpec := w.Key == root && w.Before != nil && w.Object().GetGeneration() > w.Before.GetGeneration()
		return isOfSpec && history.IsOperator(w.Actor) && from <= when && when <= at
	})
	if !rewritten {
		return nil
	}
	return j.silentCalls(owner.Root, from, at)
}

// callsBehind returns those that explain a finding which was held back.
func (j *judge) callsBehind(f violation) []podCall {
	if calls := j.silenceBehind(f); len(calls) > 0 {
		return calls
	}
	return j.inadequateReplies(f.root(), f.At)
}

func (j *judge) followsSilence(f violation) bool { return len(j.silenceBehind(f)) > 0 }

// silenceExplains takes a finding away, and leaves its object not tested.
func (j *judge) silenceExplains(f violation) bool {
	if !silenceExcuses.excused(j, f.root(), f) {
		return false
	}
	j.heldBack = append(j.heldBack, f)
	return true
}

// awaitedAnswers returns the silent calls that keep an object from being tested under a release.
func (t trial) awaitedAnswers(v Verdict) []podCall {
	if len(t.calls()) == 0 || v.Dispensable {
		return nil
	}
	for _, f := range t.heldBack {
		if f.root() == v.Root && t.legAt(f.At) == t.Leg {
			return t.callsBehind(f)
		}
	}
	if v.NotTested != "" {
		// The pods that it lacks may date from an earlier release, and the proof from a probe.
		calls := t.silentCalls(v.Root, 0, t.To)
		if len(calls) == 0 && t.lacking(v.Root, t.To-1) == "" && t.probed() != nil {
			return t.probed().silentCalls(v.Root, t.From, timeline.Never)
		}
		return calls
	}
	// It acts on the object, and may still be waiting for leave to restart its pods.
	if calls := t.lastSilentCalls(v.Root, t.quiet[0]); t.inherits(t.Leg) && len(calls) > 0 {
		if t.outOfDate(v.Root, t.quiet[0]) || t.newlyInsists(v.Root) {
			return calls
		}
	}
	return nil
}

// outOfDate tells whether a pod is not as its StatefulSet, or a fresh install, now has it.
func (j *judge) outOfDate(root kube.Key, at int) bool {
	return slices.ContainsFunc(j.Running(root, at), func(pod *timeline.Life) bool {
		if set, ok := j.Object(pod.Workload, at).(*appsv1.StatefulSet); ok {
			if pod.Pod(at).Labels[appsv1.StatefulSetRevisionLabel] != set.Status.UpdateRevision {
				return true
			}
		}
		view := j.view(pod, at, at)
		fresh := j.twinAt(at).Under(root).Match(view)
		return fresh != nil && slices.ContainsFunc(fieldpath.Diff(view.Fields, fresh.Fields), func(c fieldpath.Change) bool {
			matters := j.isReal(c) && !fresh.Volatile.Has(c.Path) && !effective.IsConfig(c.Path) && !timeline.IsMark(c)
			return matters && !j.keepsOldDefault(root, c, at)
		})
	})
}

// keepsOldDefault tells whether a pod differs from a fresh one just as its object does. Many
// operators write their defaults, such as an image, into the object's spec. An object from an
// earlier release then keeps asking for the earlier image, and no restart is due.
func (j *judge) keepsOldDefault(root kube.Key, pod fieldpath.Change, at int) bool {
	stored, fresh := twin.SpecOf(j.Object(root, at)), j.twinAt(at).Under(root).Spec
	return slices.ContainsFunc(fieldpath.Diff(stored, fresh), func(spec fieldpath.Change) bool {
		hasBoth := spec.Old.Text != "" && spec.New.Text != ""
		return hasBoth && strings.ReplaceAll(pod.Old.Text, spec.Old.Text, spec.New.Text) == pod.New.Text
	})
}

// newlyInsists tells whether the release keeps asking, where the last one had stopped.
func (t trial) newlyInsists(root kube.Key) bool {
	before := t.LastRest(t.From)
	return t.insists(root, t.quiet[0]) && before >= 0 && !t.insists(root, before)
}

func (j *judge) insists(root kube.Key, quiet int) bool {
	return j.areInsistent(j.lastSilentCalls(root, quiet), quiet)
}

// areInsistent tells whether some calls are many, and went on until a quiet moment.
func (j *judge) areInsistent(calls []podCall, quiet int) bool {
	var tries []time.Duration
	for _, c := range calls {
		tries = append(tries, j.History[c.at].At)
	}
	return len(tries) >= persistent && goesOn(tries, j.History[quiet].At)
}

// doubtHeldBack is for the objects that have no verdict to say so, as in a search.
func (j *judge) doubtHeldBack(legs []Leg) {
	told := sets.New[kube.Key]()
	for _, leg := range legs {
		for _, v := range leg.Objects {
			if v.NotTested != "" {
				told.Insert(v.Root)
			}
		}
	}
	for _, f := range j.heldBack {
		calls := j.callsBehind(f)
		if root := cmp.Or(f.root(), calls[0].root); !told.Has(root) {
			told.Insert(root)
			why, remedy := j.explainCalls(calls)
			j.doubtObject(root, f.To, why, remedy)
		}
	}
}
