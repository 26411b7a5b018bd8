package typed

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// SetPodCondition writes a condition to a stored pod, unless the pod has it already.
func SetPodCondition(ctx context.Context, client kube.Client, pod *corev1.Pod, c corev1.PodCondition) error {
	old := podstatus.Condition(&pod.Status, c.Type)
	if old != nil && old.Status == c.Status && old.Reason == c.Reason && old.Message == c.Message {
		return nil
	}
	_, err := UpdateStatus(ctx, client, pod, func(p *corev1.Pod) { podstatus.Set(&p.Status, c) })
	return err
}
