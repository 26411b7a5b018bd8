package podnet

import (
	"net/netip"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
)

// live returns the objects of a built-in kind that meet a condition, by key.
func live[T kube.Object](n *Network, kind string, meets func(T) bool) (found []T) {
	for _, o := range n.Record.Live(func(key kube.Key) bool { return key.Kind == kind && key.Group == "" }) {
		if meets(o.(T)) {
			found = append(found, o.(T))
		}
	}
	return found
}

func (n *Network) service(namespace, name string) *corev1.Service {
	service, _ := n.Record.Get(kube.Key{GroupKind: schema.GroupKind{Kind: "Service"}, Namespace: namespace, Name: name}).(*corev1.Service)
	return service
}

// targetAt returns where an address leads. It is false if that is to no pod.
func (n *Network) targetAt(address netip.AddrPort) (target, bool) {
	ip, port := address.Addr().String(), int(address.Port())
	if services := live(n, "Service", func(s *corev1.Service) bool { return s.Spec.ClusterIP == ip }); len(services) > 0 {
		return n.targetBehind(services[0], strconv.Itoa(port))
	}
	pods := live(n, "Pod", func(pod *corev1.Pod) bool { return pod.Status.PodIP == ip && !podstatus.Finished(pod) })
	if len(pods) == 0 {
		return target{}, false
	}
	// Pods on the host's network share its address.
	declares := func(pod *corev1.Pod) bool { return containerPort(pod, strconv.Itoa(port)) != 0 }
	return target{pods[max(slices.IndexFunc(pods, declares), 0)], port}, true
}

// targetBehind takes each of a Service's pods in turn. The port is a number or a name, or
// empty for the first.
func (n *Network) targetBehind(service *corev1.Service, port string) (target, bool) {
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool {
		return port == "" || p.Name == port || strconv.Itoa(int(p.Port)) == port
	})
	pods := n.endpoints(service)
	if i < 0 || len(pods) == 0 {
		return target{}, false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.turn++
	pod := pods[n.turn%len(pods)]
	t := target{pod, portOf(pod, service.Spec.Ports[i].TargetPort.String())}
	return t, t.port != 0
}

// endpoints returns the pods that a Service sends to.
func (n *Network) endpoints(service *corev1.Service) []*corev1.Pod {
	if len(service.Spec.Selector) == 0 {
		return nil
	}
	selector := labels.SelectorFromSet(service.Spec.Selector)
	return live(n, "Pod", func(pod *corev1.Pod) bool {
		if pod.Namespace != service.Namespace || pod.Status.PodIP == "" || podstatus.Finished(pod) {
			return false
		}
		serves := service.Spec.PublishNotReadyAddresses || history.Available(pod)
		return serves && selector.Matches(labels.Set(pod.Labels))
	})
}

// portOf takes a number, which the pod need not declare, or a name.
func portOf(pod *corev1.Pod, port string) int {
	if number, err := strconv.Atoi(port); err == nil {
		return number
	}
	return containerPort(pod, port)
}

// containerPort returns the declared port of a number or a name, or the first for "", or zero.
func containerPort(pod *corev1.Pod, port string) int {
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, p := range c.Ports {
			if port == "" || p.Name == port || strconv.Itoa(int(p.ContainerPort)) == port {
				return int(p.ContainerPort)
			}
		}
	}
	return 0
}
