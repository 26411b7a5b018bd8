//go:build e2e

package lockstep

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Services puts Services in front of two pods, and takes those through their lives.
func (p *Pair) Services(ctx context.Context) error {
	object := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: p.real.namespace, Name: name, Labels: selector().MatchLabels}
	}
	act := func(what string, do func(client.Client) error) edit {
		return func(ctx context.Context) error { return p.step(ctx, what, func(s *side) error { return do(s.client) }) }
	}
	create := func(o client.Object) edit {
		return func(ctx context.Context) error { return p.create(ctx, "create "+o.GetName(), o) }
	}
	service := func(name string, spec corev1.ServiceSpec) edit {
		spec.Selector = selector().MatchLabels
		return create(&corev1.Service{ObjectMeta: object(name), Spec: spec})
	}
	pod := func(n int, ports ...corev1.ContainerPort) *corev1.Pod {
		pod := &corev1.Pod{ObjectMeta: object(fmt.Sprint("pod-", n)), Spec: template().Spec}
		pod.Spec.NodeName, pod.Spec.Hostname, pod.Spec.Subdomain, pod.Spec.Containers[0].Ports = nodes[0].Name, pod.Name, "members", ports
		return pod
	}
	move := func(n int, to stage) edit {
		return act(fmt.Sprint("pod-", n, ": ", to), func(c client.Client) error {
			pod := pod(n)
			if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
				return err
			}
			setStage(pod, to)
			pod.Status.PodIP = fmt.Sprint("198.18.0.", n)
			return c.Status().Update(ctx, pod)
		})
	}
	return perform(ctx,
		act("read what the simulator publishes only when asked", func(c client.Client) error {
			if err := c.List(ctx, &corev1.EndpointsList{}); err != nil {
				return err
			}
			return c.List(ctx, &discoveryv1.EndpointSliceList{})
		}),
		service("front", corev1.ServiceSpec{Ports: []corev1.ServicePort{
			{Name: "plain", Port: 80, TargetPort: intstr.FromInt32(8080)}, {Name: "named", Port: 81, TargetPort: intstr.FromString("admin")},
		}}),
		service("members", corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true}),
		create(pod(1, corev1.ContainerPort{Name: "admin", ContainerPort: 9000})), create(pod(2)),
		move(1, unready), move(1, available), move(2, available), move(2, unready),
		act("delete pod-1", func(c client.Client) error { return c.Delete(ctx, pod(1)) }),
		move(2, available), move(2, failed),
		act("remove pod-1", func(c client.Client) error { return c.Delete(ctx, pod(1), client.GracePeriodSeconds(0)) }),
		act("delete front", func(c client.Client) error { return c.Delete(ctx, &corev1.Service{ObjectMeta: object("front")}) }),
	)
}
