// Package nodes simulates a cluster's machines: their Node objects, and one
// kubelet that runs the pods of them all. No container really runs.
package nodes

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Addresses come from ranges reserved for documentation and for benchmarks, so
// that an operator that dials a node or a pod reaches nobody's real machine.
var (
	nodeRange = netip.MustParsePrefix("192.0.2.0/24")
	podRange  = netip.MustParsePrefix("198.18.0.0/15")
)

// nextAddress returns the address after last, wrapping around within a range.
func nextAddress(last netip.Addr, within netip.Prefix) netip.Addr {
	if next := last.Next(); within.Contains(next) {
		return next
	}
	return within.Addr().Next()
}

// Register creates a ready node. An empty zone leaves it without one.
func (k *Kubelet) Register(ctx context.Context, name, zone string, labels map[string]string, taints []corev1.Taint) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
		corev1.LabelHostname:   name,
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: "amd64",
	}}}
	if zone != "" {
		node.Labels[corev1.LabelTopologyZone] = zone
		node.Labels[corev1.LabelTopologyRegion] = "region-1"
	}
	maps.Copy(node.Labels, labels)
	node.Spec.Taints = taints
	k.describe(node)
	_, err := k.client.Create(ctx, node)
	return err
}

// syncNode reports in for a node that was added by hand, or has come back.
func (k *Kubelet) syncNode(ctx context.Context, name string) error {
	node := typed.Nodes.Get(k.client, "", name)
	if _, silent := k.SilentSince(name); node == nil || silent || Readiness(node) == corev1.ConditionTrue {
		return nil
	}
	_, err := typed.UpdateStatus(ctx, k.client, node, k.describe)
	return err
}

// describe gives a node the status of a healthy machine, keeping any capacity
// and addresses that it has.
func (k *Kubelet) describe(node *corev1.Node) {
	status := &node.Status
	if len(status.Capacity) == 0 {
		status.Capacity = corev1.ResourceList{
			corev1.ResourceCPU:              resource.MustParse("64k"),
			corev1.ResourceMemory:           resource.MustParse("1P"),
			corev1.ResourceEphemeralStorage: resource.MustParse("1P"),
			corev1.ResourcePods:             resource.MustParse("10k"),
		}
	}
	if len(status.Allocatable) == 0 {
		status.Allocatable = status.Capacity.DeepCopy()
	}
	if len(status.Addresses) == 0 {
		k.lastNodeIP = nextAddress(k.lastNodeIP, nodeRange)
		status.Addresses = []corev1.NodeAddress{
			{Type: corev1.NodeInternalIP, Address: k.lastNodeIP.String()},
			{Type: corev1.NodeHostName, Address: node.Name},
		}
	}
	status.NodeInfo.OperatingSystem, status.NodeInfo.Architecture = node.Labels[corev1.LabelOSStable], node.Labels[corev1.LabelArchStable]
	status.NodeInfo.KubeletVersion = "v" + k.version().String()
	now := metav1.Now().Rfc3339Copy()
	status.Conditions = append(slices.DeleteFunc(status.Conditions, isReadiness), corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue,
		Reason: "KubeletReady", Message: "kubelet is posting ready status",
		LastHeartbeatTime: now, LastTransitionTime: now,
	})
}

// Readiness returns the status of a node's Ready condition, or "" if it has none.
func Readiness(node *corev1.Node) corev1.ConditionStatus {
	if i := slices.IndexFunc(node.Status.Conditions, isReadiness); i >= 0 {
		return node.Status.Conditions[i].Status
	}
	return ""
}

func isReadiness(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }

func internalIP(node *corev1.Node) string {
	for _, a := range node.Status.Addresses {
		if a.Type == corev1.NodeInternalIP {
			return a.Address
		}
	}
	return ""
}
