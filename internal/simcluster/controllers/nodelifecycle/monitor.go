// Package nodelifecycle holds the controllers that act when a node goes quiet,
// is tainted or is deleted.
package nodelifecycle

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// Monitor marks a silent node and its pods as not ready, and keeps a node's
// taints in line with its readiness and its cordon.
type Monitor struct {
	Client  kube.Client
	Version func() kinds.Version
	ByNode  *typed.Index[*corev1.Pod]
	// SilentSince stands in for the node's lease.
	SilentSince func(node string) (time.Time, bool)
}

// Observe implements actor.Controller.
func (m *Monitor) Observe(w kube.Write) []kube.Key {
	if node, ok := w.After.(*corev1.Node); ok {
		return []kube.Key{kube.KeyOf(node)}
	}
	return nil
}

// Sync implements actor.Controller.
func (m *Monitor) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	node := typed.Nodes.Get(m.Client, "", key.Name)
	if node == nil {
		return 0, nil
	}
	alarm := actor.NewAlarm()
	since, silent := m.SilentSince(node.Name)
	if silent && nodes.Readiness(node) != corev1.ConditionUnknown && alarm.Reached(since.Add(m.Version().Behaviour().NodeGracePeriod)) {
		var err error
		if node, err = typed.UpdateStatus(ctx, m.Client, node, markUnknown); err != nil {
			return 0, err
		}
	}
	errs := []error{m.taint(ctx, node)}
	if nodes.Readiness(node) == corev1.ConditionUnknown {
		for _, pod := range m.ByNode.Get(node.Name) {
			if podstatus.Ready(pod) {
				errs = append(errs, typed.SetPodCondition(ctx, m.Client, pod, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}))
			}
		}
	}
	return alarm.After(), errors.Join(errs...)
}

func markUnknown(node *corev1.Node) {
	for i := range node.Status.Conditions {
		if c := &node.Status.Conditions[i]; c.Type == corev1.NodeReady {
			c.Status, c.Reason, c.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
			c.LastTransitionTime = metav1.Now().Rfc3339Copy()
		}
	}
}

func (m *Monitor) taint(ctx context.Context, node *corev1.Node) error {
	readiness := nodes.Readiness(node)
	taints, changed := slices.Clone(node.Spec.Taints), false
	for _, rule := range []struct {
		key    string
		effect corev1.TaintEffect
		wanted bool
	}{
		{corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule, node.Spec.Unschedulable},
		{corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule, readiness == corev1.ConditionUnknown},
		{corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute, readiness == corev1.ConditionUnknown},
		{corev1.TaintNodeNotReady, corev1.TaintEffectNoSchedule, readiness == corev1.ConditionFalse},
		{corev1.TaintNodeNotReady, corev1.TaintEffectNoExecute, readiness == corev1.ConditionFalse},
	} {
		i := slices.IndexFunc(taints, func(t corev1.Taint) bool { return t.Key == rule.key && t.Effect == rule.effect })
		switch {
		case rule.wanted && i < 0:
			taints, changed = append(taints, corev1.Taint{Key: rule.key, Effect: rule.effect, TimeAdded: new(metav1.Now().Rfc3339Copy())}), true
		case !rule.wanted && i >= 0:
			taints, changed = slices.Delete(taints, i, i+1), true
		}
	}
	if !changed {
		return nil
	}
	_, err := typed.Update(ctx, m.Client, node, func(n *corev1.Node) { n.Spec.Taints = taints })
	return err
}
