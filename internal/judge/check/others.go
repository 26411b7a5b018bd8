package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Whatever else the scenario writes to an operator's objects breaks them, and the operator may
// repair that as it sees fit. These two writes are routine, and ask for nothing.

// onlyTags tells whether a write adds labels or annotations to a ConfigMap or Secret, as backup
// and GitOps tools do.
func onlyTags(w history.Write) bool {
	if w.Before == nil || w.After == nil || w.Key.Kind != "ConfigMap" && w.Key.Kind != "Secret" {
		return false
	}
	changes := fieldpath.Diff(stored(w.Before), stored(w.After))
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c fieldpath.Change) bool { return c.Old.Set || !effective.IsMetadata(c.Path) })
}

// autoscales tells whether the write at a moment is one that a workload's autoscaler could have
// made under load.
func (j *judge) autoscales(at int) bool {
	w := j.WriteAt(at)
	if w.Actor != history.User || w.Subresource != "scale" || w.Before == nil || w.After == nil {
		return false
	}
	count := declare.Value(".spec.replicas")
	before, _ := count.Number(w.Before, 0)
	after, _ := count.Number(w.After, 0)
	least, most, scaled := j.Autoscaling(w.Key, at)
	return scaled && after > before && int32(after) >= least && int32(after) <= most
}

// heldByAutoscaler tells whether an autoscaler has raised the count of a pod's workload, and
// the user has written nothing since.
func (j *judge) heldByAutoscaler(d disruption) bool {
	for at := d.at; at >= 0; at-- {
		if w := j.WriteAt(at); w.Actor == history.User {
			return w.Key == d.pod.Workload && j.autoscales(at) && len(j.editsIn(span{j.LastRest(at), at})) == 0
		}
	}
	return false
}
