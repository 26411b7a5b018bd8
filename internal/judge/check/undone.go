package check

import (
	"fmt"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// undoneRestarts finds the pods that kubectl rollout restart did not reach, because the operator
// took its annotation off their workload again. Kubernetes then rolls back, and says nothing.
func (j *judge) undoneRestarts() (found []violation) {
	for at, e := range j.History {
		request, ok := e.Fact.(history.RestartRequest)
		if !ok {
			continue
		}
		workload, s := j.Find(request.Key, at), j.spanOf(at)
		// Under OnDelete or a partition, Kubernetes would not have restarted them either.
		if workload == nil || workload.IsInput() || builtInHold(request.Key).True(workload.At(at)) || !j.endsAtRest(s) {
			continue
		}
		asked, undone := j.undoing(workload, at, s.to)
		if undone < 0 {
			continue
		}
		for _, pod := range j.Running(workload.Root, s.to) {
			left := pod.Workload == request.Key && startedAt(pod, s.to) < asked
			if left && !staleExcuses.excused(j, pod.Root, staleField{pod: pod, rest: s.to}) {
				f := j.violation(s.to, undone, pod.Root, "a restart of one of its workloads was asked for, and the operator undid that")
				f.Pods, f.cause = []string{podName(pod)}, fmt.Sprint(undone)
				found = append(found, f)
			}
		}
	}
	return found
}

// undoing returns the user's last write to a workload by one moment, and the write by which the
// operator took that back before another, or -1.
func (j *judge) undoing(workload *timeline.Life, requested, end int) (asked, undone int) {
	for _, v := range workload.Between(0, requested) {
		if v.Actor == history.User {
			asked = v.At
		}
	}
	request := j.WriteAt(asked)
	if request.Before == nil {
		return asked, -1
	}
	changes := fieldpath.Diff(stored(request.Before), stored(request.After))
	for _, v := range workload.Between(asked, end) {
		fields := stored(v.Object)
		if slices.ContainsFunc(changes, func(c fieldpath.Change) bool { return c.New.Set && fields.At(c.Path) == c.Old }) {
			if history.IsOperator(v.Actor) {
				return asked, v.At
			}
			break
		}
	}
	return asked, -1
}
