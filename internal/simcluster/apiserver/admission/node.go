package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// TaintNewNode keeps pods off a new node until a controller has seen it ready.
// It leaves any other object alone.
func TaintNewNode(o kube.Object) {
	taint := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
	if node, ok := o.(*corev1.Node); ok && !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return taint.MatchTaint(&t) }) {
		node.Spec.Taints = append(node.Spec.Taints, taint)
	}
}
