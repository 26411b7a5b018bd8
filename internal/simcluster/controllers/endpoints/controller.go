// Package endpoints publishes the pods behind each Service with a selector, as
// Endpoints or as EndpointSlices. Few operators read those, and they would add
// writes to every change of a pod, so a controller is idle until it is started.
package endpoints

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// A form is one of the two kinds in which a Service's pods are published.
type form interface {
	// serviceOf names the Service that an object of this kind is for, or gives "".
	serviceOf(kube.Object) string
	publish(ctx context.Context, service *corev1.Service, pods []*corev1.Pod) error
	// withdraw follows the deletion of a Service.
	withdraw(ctx context.Context, service kube.Key) error
}

// Controller is an actor.Controller, whose items are Services.
type Controller struct {
	client   kube.Client
	form     form
	services *typed.Index[*corev1.Service]
	start    sync.Once
	started  atomic.Bool
}

func newController(c kube.Client, f form) *Controller {
	return &Controller{client: c, form: f, services: typed.NewIndex(func(s *corev1.Service) []string { return []string{s.Namespace} })}
}

// Start publishes every Service before it returns, so that the first reader finds
// what it would on a real cluster. It returns the items for the actor to check,
// and does nothing when called again.
func (c *Controller) Start(ctx context.Context) (keys []kube.Key) {
	c.start.Do(func() {
		for _, service := range typed.Services.List(c.client, "") {
			_, _ = c.Sync(ctx, kube.KeyOf(service)) // The actor tries again.
		}
		c.started.Store(true)
		for _, service := range typed.Services.List(c.client, "") {
			keys = append(keys, kube.KeyOf(service))
		}
	})
	return keys
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) (keys []kube.Key) {
	c.services.Observe(w)
	if !c.started.Load() {
		return nil
	}
	switch o := w.Object().(type) {
	case *corev1.Service:
		return []kube.Key{kube.KeyOf(o)}
	case *corev1.Pod:
		for _, service := range c.services.Get(o.Namespace) {
			if selects(service, o) || w.Before != nil && selects(service, w.Before) {
				keys = append(keys, kube.KeyOf(service))
			}
		}
	default:
		if name := c.form.serviceOf(o); name != "" {
			keys = append(keys, typed.Services.Key(o.GetNamespace(), name))
		}
	}
	return keys
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	if ns := typed.Namespaces.Get(c.client, "", key.Namespace); ns == nil || ns.DeletionTimestamp != nil {
		return 0, nil
	}
	service := typed.Services.Get(c.client, key.Namespace, key.Name)
	switch {
	case service == nil:
		return 0, c.form.withdraw(ctx, key)
	case len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName:
		return 0, nil
	}
	return 0, c.form.publish(ctx, service, slices.DeleteFunc(typed.Pods.List(c.client, key.Namespace), func(pod *corev1.Pod) bool {
		return !selects(service, pod) || pod.Status.PodIP == "" || podstatus.Finished(pod)
	}))
}

func selects(service *corev1.Service, pod kube.Object) bool {
	return len(service.Spec.Selector) > 0 && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.GetLabels()))
}

// inheritedLabels returns a new map.
func inheritedLabels(service *corev1.Service) map[string]string {
	inherited := map[string]string{}
	maps.Copy(inherited, service.Labels)
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		inherited[corev1.IsHeadlessService] = ""
	}
	return inherited
}

// portsOf returns those of the Service's ports that the pod has, by the pod's numbers.
func portsOf(service *corev1.Service, pod *corev1.Pod) (ports []corev1.EndpointPort) {
	for _, port := range service.Spec.Ports {
		if number, ok := targetPort(port, pod); ok {
			ports = append(ports, corev1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
		}
	}
	return ports
}

func targetPort(port corev1.ServicePort, pod *corev1.Pod) (int32, bool) {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal, true
	}
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, container := range slices.Concat(pod.Spec.Containers, sidecars) {
		for _, open := range container.Ports {
			if open.Name == port.TargetPort.StrVal && open.Protocol == port.Protocol {
				return open.ContainerPort, true
			}
		}
	}
	return 0, false
}

func addressOf(service *corev1.Service, pod *corev1.Pod) corev1.EndpointAddress {
	address := corev1.EndpointAddress{
		IP: pod.Status.PodIP, NodeName: new(pod.Spec.NodeName),
		TargetRef: &corev1.ObjectReference{Kind: typed.Pods.Kind, Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
	}
	if pod.Spec.Subdomain == service.Name {
		address.Hostname = pod.Spec.Hostname
	}
	return address
}
