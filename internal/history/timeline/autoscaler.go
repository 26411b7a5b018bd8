package timeline

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Autoscaling returns the bounds within which a HorizontalPodAutoscaler may scale a workload
// at a moment, if one does.
func (t *Timeline) Autoscaling(workload kube.Key, at int) (least, most int32, scaled bool) {
	for _, life := range t.Lives {
		autoscaler, ok := life.At(at).(*autoscalingv2.HorizontalPodAutoscaler)
		if !ok || !life.Live(at) || life.Key.Namespace != workload.Namespace {
			continue
		}
		if target := autoscaler.Spec.ScaleTargetRef; target.Kind == workload.Kind && target.Name == workload.Name {
			return ptr.Deref(autoscaler.Spec.MinReplicas, 1), autoscaler.Spec.MaxReplicas, true
		}
	}
	return 0, 0, false
}
