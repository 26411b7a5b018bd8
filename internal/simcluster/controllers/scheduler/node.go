package scheduler

import (
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

func (a *attempt) cordon(node *corev1.Node) []string {
	if node.Spec.Unschedulable && !a.tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return []string{"node(s) were unschedulable"}
	}
	return nil
}

func (a *attempt) taints(node *corev1.Node) []string {
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !a.tolerates(taint) {
			return []string{fmt.Sprintf("node(s) had untolerated taint {%s: %s}", taint.Key, taint.Value)}
		}
	}
	return nil
}

func (a *attempt) tolerates(taint corev1.Taint) bool {
	return schedulinghelpers.TolerationsTolerateTaint(logr.Discard(), a.pod.Spec.Tolerations, &taint, false)
}

func (a *attempt) nodeAffinity() filter {
	required := nodeaffinity.GetRequiredNodeAffinity(a.pod)
	return func(node *corev1.Node) []string {
		if ok, _ := required.Match(node); !ok {
			return []string{"node(s) didn't match Pod's node affinity/selector"}
		}
		return nil
	}
}

func (a *attempt) ports(node *corev1.Node) []string {
	taken := a.placements.on(node.Name).ports
	if slices.ContainsFunc(a.self.ports, func(p hostPort) bool { return taken[p] > 0 }) {
		return []string{"node(s) didn't have free ports for the requested pod ports"}
	}
	return nil
}

// resources takes a resource that the node does not list as unlimited, so that a
// sample that asks for any vendor's device can run.
func (a *attempt) resources(node *corev1.Node) []string {
	var reasons []string
	used := a.placements.on(node.Name).requests
	for name, wanted := range a.self.requests {
		switch have, listed := node.Status.Allocatable[name]; {
		case !listed || wanted == 0 || wanted <= amount(name, have)-used[name]:
		case name == corev1.ResourcePods:
			reasons = append(reasons, "Too many pods")
		default:
			reasons = append(reasons, "Insufficient "+string(name))
		}
	}
	return reasons
}

func amount(name corev1.ResourceName, q resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return q.MilliValue()
	}
	return q.Value()
}

// best ranks nodes by the pod's preferences, then spreads its controller's pods
// over zones and nodes, then evens out the nodes. The first name wins a tie.
func (a *attempt) best(feasible []*corev1.Node) *corev1.Node {
	if i := slices.IndexFunc(feasible, func(n *corev1.Node) bool { return n.Name == a.reserved }); i >= 0 {
		return feasible[i]
	}
	inZone := map[string]int64{}
	for _, node := range a.nodes {
		inZone[node.Labels[corev1.LabelTopologyZone]] += a.placements.on(node.Name).siblings[a.self.owner]
	}
	preference := a.preference()
	var best *corev1.Node
	var lowest []int64
	for _, node := range feasible {
		var avoided int64
		for _, taint := range node.Spec.Taints {
			if !a.tolerates(taint) {
				avoided++
			}
		}
		on := a.placements.on(node.Name)
		cost := []int64{
			avoided, -preference(node),
			inZone[node.Labels[corev1.LabelTopologyZone]], on.siblings[a.self.owner], on.requests[corev1.ResourcePods],
		}
		if best == nil || slices.Compare(cost, lowest) < 0 {
			best, lowest = node, cost
		}
	}
	return best
}
