package check

import (
	"fmt"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// spuriousRollouts finds the pods that were restarted though nothing asked for it. Every
// disruption is a candidate, and the usual excuse is an edit whose twins differ for that
// pod. They are taken in order, since an edit excuses each pod only once.
func (j *judge) spuriousRollouts() (found []violation) {
	// An operator that replaces pods without end needs explaining only once a pod.
	explained := map[string]bool{}
	// The first restart of an object in a step tells whether a timer is behind them.
	timed := map[string]bool{}
	for _, d := range j.disruptions() {
		step := j.StepAt(d.at).Number
		pod, object := fmt.Sprint(step, d.pod.Key), fmt.Sprint(step, d.pod.Root)
		if explained[pod] || disruptionExcuses.excused(j, d.pod.Root, d) {
			continue
		}
		explained[pod] = true
		if _, known := timed[object]; !known {
			timed[object] = j.followsLull(d.at)
		}
		f := j.explainSpurious(d)
		if timed[object] {
			// A timer fires whatever the step is, so one finding for each release will do.
			f.timed, f.cause = true, fmt.Sprint("a timer ", f.To, d.pod.Root.GroupKind)
		}
		found = append(found, f)
	}
	return found
}

// explainSpurious compares the pod with its successor. What differs tells a new default
// from a hash that moved, and both from a restart that changed nothing.
func (j *judge) explainSpurious(d disruption) violation {
	f := j.violation(d.at, d.at, d.pod.Root, "pods were deleted though nothing asked for it")
	f.Pods, f.pod, f.cause = []string{podName(d.pod)}, d.pod, fmt.Sprint(f.Step.Number, d.pod.Root.GroupKind)
	f.Late = j.late(d)
	j.traceToOperator(&f, d)
	f.Moved = j.movements(d, f.Write)
	if j.declaration(d.pod.Root).GroupLabel == "" && j.editedOthers(d) {
		f.Notes = []string{"the edit changes only other workloads of this object; if they are meant to restart together, declare a groupLabel that their pods share"}
	}
	old := j.view(d.pod, d.at-1, j.builtAt(d.pod, d.at))
	successor := j.successor(d, old)
	if successor == nil {
		return f
	}
	changes := fieldpath.Diff(old.Fields, successor.Fields)
	workload := j.workloadChanges(d)
	if match := j.twinAt(d.at).Under(d.pod.Root).Match(successor); match != nil {
		// What differs between any two installs is noise, unless the operator changed it here.
		changes = slices.DeleteFunc(changes, func(c fieldpath.Change) bool { return match.Volatile.Has(c.Path) && !workload.show(c) })
	}
	f.Summary = "pods were restarted though nothing asked for it; "
	if e := j.spent.overdrawn[d]; e != nil {
		f.Summary = "pods were restarted a second time for one edit; "
		f.Notes = []string{fmt.Sprintf("this is their second restart for step %d, %s", j.StepAt(e.At).Number, j.StepAt(e.At).Text)}
		f.cause += " again"
	}
	actual, hashes := partition(changes, j.isReal)
	causes, others := partition(actual, workload.mayCause)
	switch {
	case len(causes) > 0:
		f.Summary += "they really changed"
		f.Diff, f.Along = causes, slices.Concat(others, hashes)
	case len(hashes) > 0:
		f.Summary += "only a hash changed"
		f.Diff, f.Along = hashes, others
	case len(others) > 0:
		f.Summary += "they really changed"
		f.Diff = others
	default:
		f.Summary += "they came back the same"
	}
	return f
}

func partition[T any](items []T, is func(T) bool) (yes, no []T) {
	for _, item := range items {
		if is(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// successor returns the pod that took the disrupted one's place, or nil.
func (j *judge) successor(d disruption, old *effective.Pod) *effective.Pod {
	// What is written to it after the next rest, as by a rollback, is no part of this change.
	view := func(pod *timeline.Life) *effective.Pod {
		return j.view(pod, min(pod.Doomed-1, j.spanOf(max(pod.Created, d.at)).to), pod.Created)
	}
	if d.pod.Doomed != d.at {
		return j.view(d.pod, d.at, d.at)
	}
	if lives := j.Named(d.pod.Key); lives[len(lives)-1] != d.pod {
		return view(lives[slices.Index(lives, d.pod)+1])
	}
	// A surge brings the successor before the disruption.
	const considered = 50
	since := max(j.LastRest(d.at), d.pod.Created)
	candidates := slices.DeleteFunc(slices.Clone(j.PodsUnder(d.pod.Root)), func(pod *timeline.Life) bool {
		return pod.Created <= since || pod.Doomed < d.at
	})
	if len(candidates) == 0 {
		return nil
	}
	if slices.ContainsFunc(candidates, everRan) {
		candidates = slices.DeleteFunc(candidates, func(pod *timeline.Life) bool { return !everRan(pod) })
	}
	// A pod made after a rollback may be more like it than the one that replaced it.
	setting := j.SettingAt(candidates[0].Created)
	if later := slices.IndexFunc(candidates, func(pod *timeline.Life) bool { return j.SettingAt(pod.Created) != setting }); later >= 0 {
		candidates = candidates[:later]
	}
	return view(effective.Nearest(candidates[:min(len(candidates), considered)], func(pod *timeline.Life) int {
		return effective.Distance(old, view(pod))
	}))
}
