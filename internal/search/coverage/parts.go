package coverage

import (
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// Part is something that the operator made for an object with pods, and that others may touch.
type Part struct {
	Kind string `json:"kind"`
	// Ref names it in a step.
	Ref string `json:"ref"`
	// Busy is set for a workload that has an autoscaler, to a count which that could give it.
	Busy int32 `json:"busy,omitempty"`
}

// partKinds are those that any operator can make again from its inputs.
var partKinds = []string{"StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "Service", "ConfigMap", "Secret", "PodDisruptionBudget.policy"}

func (s *Sighting) noteParts(t *timeline.Timeline) {
	end := len(t.History)
	for _, life := range t.Lives {
		owned := life.Root != life.Key && len(t.PodsUnder(life.Root)) > 0
		if !owned || !life.Live(end) || !history.IsOperator(life.Creator) || !slices.Contains(partKinds, life.Key.GroupKind.String()) {
			continue
		}
		part := Part{Kind: life.Key.Kind, Ref: life.Key.Kind + "/" + strings.TrimPrefix(life.Key.Namespace+"/", "default/") + life.Key.Name}
		if least, most, scaled := t.Autoscaling(life.Key, end); scaled && most > least {
			part.Busy = least + 1
		}
		s.Parts = append(s.Parts, part)
	}
}
