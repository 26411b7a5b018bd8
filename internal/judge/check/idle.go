package check

import (
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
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
	return unless(slices.ContainsFunc(j.Edits, j.canBeMissed), "no edit after the install asks for a rollout")
}

func (j *judge) withoutBudgets() string {
	return unless(slices.ContainsFunc(j.Roots(), j.hasBudget), "no object has a declared budget")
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
