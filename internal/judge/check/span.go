package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// span is the time from one rest to the next, or to the end of the history. The checks of
// lasting harm compare its two ends, and so need not know by what route the harm came.
type span struct{ from, to int }

// spans leaves out a rest with which the history ends.
func (j *judge) spans() (all []span) {
	for _, rest := range j.Rests {
		if s := j.spanOf(rest + 1); s.to > s.from {
			all = append(all, s)
		}
	}
	return all
}

// spanOf returns the span that a moment is in. Before the first rest, its from is -1.
func (j *judge) spanOf(at int) span {
	s := span{j.LastRest(at), len(j.History) - 1}
	if later := j.restsIn(s.from, len(j.History)); len(later) > 0 {
		s.to = later[0]
	}
	return s
}

func (s span) has(at int) bool { return s.from < at && at <= s.to }

func (j *judge) endsAtRest(s span) bool { return slices.Contains(j.Rests, s.to) }

func (j *judge) editsIn(s span) []*timeline.Edit {
	return j.EditsUpTo(s.to)[len(j.EditsUpTo(s.from)):]
}

// tamperedIn tells whether, during a span, the scenario broke or wrote to something.
func (j *judge) tamperedIn(s span, is func(kube.Key) bool) bool {
	return slices.ContainsFunc(j.History[s.from+1:s.to+1], func(e history.Event) bool {
		key, tampered := j.tamperedWith(e.Fact)
		return tampered && is(key)
	})
}

// brokePodsOf tells whether, during a span, the scenario broke any pod of an object.
func (j *judge) brokePodsOf(root kube.Key, s span) bool {
	return j.tamperedIn(s, func(key kube.Key) bool {
		return slices.ContainsFunc(j.PodsUnder(root), func(pod *timeline.Life) bool {
			return pod.Created <= s.to && pod.Gone > s.from && j.dependsOn(pod, key, max(s.from, pod.Created))
		})
	})
}

// deletedIn tells whether a top-level object, or its namespace, went during a span.
func (j *judge) deletedIn(root kube.Key, s span) bool {
	namespace := kube.Key{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: root.Namespace}
	return slices.ContainsFunc([]*timeline.Life{j.Find(root, s.from), j.Find(namespace, s.from)}, func(l *timeline.Life) bool {
		return l != nil && l.Doomed <= s.to
	})
}

// hasPodsAt tells whether a workload has any running pod at a moment.
func (j *judge) hasPodsAt(root, workload kube.Key, at int) bool {
	return slices.ContainsFunc(j.Running(root, at), func(pod *timeline.Life) bool { return pod.Workload == workload })
}

// succeeds tells whether a pod is of another's workload, or of one that took its place in a span.
func (j *judge) succeeds(pod, old *timeline.Life, s span) bool {
	return pod.Workload == old.Workload || !j.hasPodsAt(old.Root, old.Workload, s.to) && !j.hasPodsAt(old.Root, pod.Workload, s.from)
}
