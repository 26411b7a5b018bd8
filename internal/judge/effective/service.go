package effective

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/history"
)

// Serves tells whether a pod is a ready endpoint of a Service: it is selected, and has some
// port that the Service names.
func Serves(service *corev1.Service, pod *corev1.Pod) bool {
	selected := len(service.Spec.Selector) > 0 && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.Labels))
	if !selected || service.Namespace != pod.Namespace || !history.Available(pod) {
		return false
	}
	return len(service.Spec.Ports) == 0 || slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool {
		return port.TargetPort.Type == intstr.Int || hasPort(pod, port.TargetPort.StrVal)
	})
}

func hasPort(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.Name == name })
	})
}
