package check

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// idleChecks says why, if the user narrowed the checks to ones that cannot fire.
func (j *judge) idleChecks() string {
	var reasons []string
	for _, c := range checks {
		if !j.runs(c.name) {
			continue
		}
		if c.idle == nil || c.idle(j) == "" {
			return ""
		}
		reasons = append(reasons, c.name+" cannot fire, since "+c.idle(j))
	}
	return "nothing was checked: " + strings.Join(reasons, "; ")
}

func unless(holds bool, reason string) string {
	if holds {
		return ""
	}
	return reason
}

func (j *judge) withoutSwitch() string {
	return unless(slices.ContainsFunc(j.legs, j.inherits), "the release never changes")
}

// inherits tells whether a leg's release takes over from another.
func (j *judge) inherits(leg evidence.Leg) bool {
	takesOverStoredState := j.Restored && leg.Release != ""
	return leg.Previous != "" || takesOverStoredState
}

func (j *judge) withoutEdits() string {
	touchesParts := slices.ContainsFunc(j.History, func(e history.Event) bool {
		w, ok := e.Fact.(history.Write)
		mayAskForRestart := w.Key.Kind == "Secret" || w.Key.Group == appsv1.GroupName
		return ok && w.Actor == history.User && mayAskForRestart && !j.Of(w.Object().GetUID()).IsInput()
	})
	return unless(touchesParts || slices.ContainsFunc(j.Edits, j.canBeMissed), "no edit after the install asks for a rollout")
}

func (j *judge) withoutBudgets() string {
	replicated := slices.ContainsFunc(j.Pods, func(pod *timeline.Life) bool {
		return slices.ContainsFunc(j.Running(pod.Root, pod.Created), func(other *timeline.Life) bool { return other != pod && other.Workload == pod.Workload })
	})
	return unless(replicated || slices.ContainsFunc(j.Roots(), j.hasBudget), "no object has a declared budget, or two pods of one workload")
}

func (j *judge) withoutAtomicGroups() string {
	if !slices.ContainsFunc(j.Roots(), func(root kube.Key) bool { return j.declaration(root).Atomic }) {
		return "no object's groups are declared atomic"
	}
	return unless(len(j.Edits) > 1, "nothing is edited after the install")
}

func (j *judge) withoutRevisions() string {
	stored := slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool { return isRevision(l.Key) })
	return unless(stored, "no ControllerRevision or ReplicaSet was made")
}

func (j *judge) withoutNeighbours() string {
	return unless(len(j.Roots()) > 1, "only one object has pods")
}

func (j *judge) withoutData() string {
	kept := slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		return l.Creator != history.Installer && len(j.PodsUnder(l.Root)) > 0 && (l.Key.Kind == "Secret" || l.Key.Kind == "Service")
	})
	mounted := slices.ContainsFunc(j.Pods, func(pod *timeline.Life) bool { return len(effective.ClaimKeys(pod.Pod(pod.Created))) > 0 })
	return unless(kept || mounted, "no object has a claim, a Secret or a Service")
}

func (j *judge) withoutEndpoints() string {
	served := slices.ContainsFunc(j.Rests, func(rest int) bool {
		return slices.ContainsFunc(j.services(rest), func(l *timeline.Life) bool { return len(j.endpoints(j.serviceAt(l.Key, rest), rest)) > 0 })
	})
	return unless(served, "no Service has endpoints")
}
