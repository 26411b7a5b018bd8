package check

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
)

// isUp tells whether a pod is ready or has finished.
func isUp(pod *corev1.Pod) bool { return history.Available(pod) || podstatus.Finished(pod) }

// waiting returns the statuses of the containers that have not started.
func waiting(pod *corev1.Pod) []corev1.ContainerStatus {
	all := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return slices.DeleteFunc(all, func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil })
}

// badImages returns the images of a pod that cannot be pulled.
func badImages(pod *corev1.Pod) (images []string) {
	for _, status := range waiting(pod) {
		if !strings.Contains(status.State.Waiting.Reason, "Image") {
			continue
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if c.Name == status.Name {
				images = append(images, c.Image)
			}
		}
	}
	return images
}

// whyUnready says what kubectl describe would show first.
func whyUnready(pod *corev1.Pod) string {
	if message, is := podstatus.Unschedulable(pod); is {
		return "unschedulable: " + message
	}
	if len(pod.Spec.SchedulingGates) > 0 {
		return "held by the scheduling gate " + pod.Spec.SchedulingGates[0].Name
	}
	if statuses := waiting(pod); len(statuses) > 0 {
		// The container that says most is the one that the others wait for.
		w := slices.MaxFunc(statuses, func(a, b corev1.ContainerStatus) int {
			return len(a.State.Waiting.Message) - len(b.State.Waiting.Message)
		}).State.Waiting
		return strings.TrimSuffix(w.Reason+": "+w.Message, ": ")
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Message != "" {
			return c.Message
		}
	}
	return "it is " + string(pod.Status.Phase) + ", and not ready"
}
