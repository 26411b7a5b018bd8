package upgrade

import (
	"regexp"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/prerequisite"
)

// Refitted returns the scenario to perform in place of one whose cluster did not suit its
// samples, and how that differs. It returns nil if the cluster did.
func Refitted(s *scenario.Scenario, h history.History) (_ *scenario.Scenario, difference string) {
	if s.State != nil {
		return nil, ""
	}
	refitted := *s
	switch v := viewOf(h); {
	case !s.Cluster.EndlessJobs && v.onlyJobs():
		// Jobs do finish at first, since many an operator waits for one before it makes the
		// pods that matter.
		refitted.Cluster.EndlessJobs = true
		return &refitted, "Jobs that keep running"
	case len(s.Cluster.Nodes) < roomyNodes && v.isCrowded():
		refitted.Cluster.Nodes = prerequisite.MoreNodes(s.Cluster.Nodes, roomyNodes)
		return &refitted, "more nodes"
	}
	return nil, ""
}

// roomyNodes is enough for a node to each pod of a sample, its variants and their copies.
const roomyNodes = 30

// wantsOwnNode matches what the scheduler says of a pod that one more node would take.
var wantsOwnNode = regexp.MustCompile(`anti-affinity|free ports|Insufficient (cpu|memory)|Too many pods`)

// isCrowded tells whether the run ended with a pod for which other pods had left no room.
func (v view) isCrowded() bool {
	return slices.ContainsFunc(v.Pods, func(pod *timeline.Life) bool {
		if !pod.Exists(v.now) {
			return false
		}
		message, _ := podstatus.Unschedulable(pod.Pod(v.now))
		return wantsOwnNode.MatchString(message)
	})
}
