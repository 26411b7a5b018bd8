package endpoints

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

const sliceManager = "endpointslice-controller.k8s.io"

// SliceKind is what NewSlices's controller writes.
var SliceKind = typed.Kind[*discoveryv1.EndpointSlice]{GroupVersionKind: discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")}

// NewSlices returns the controller of EndpointSlices, which must observe every write.
func NewSlices(c kube.Client) *Controller { return newController(c, sliced{c}) }

// sliced is the form of one EndpointSlice, however long, for each set of ports.
type sliced struct{ client kube.Client }

func (sliced) serviceOf(o kube.Object) string {
	if s, ok := o.(*discoveryv1.EndpointSlice); ok && s.Labels[discoveryv1.LabelManagedBy] == sliceManager {
		return s.Labels[discoveryv1.LabelServiceName]
	}
	return ""
}

// withdraw leaves the slices to the garbage collector.
func (sliced) withdraw(context.Context, kube.Key) error { return nil }

func (f sliced) publish(ctx context.Context, service *corev1.Service, pods []*corev1.Pod) error {
	if service.DeletionTimestamp != nil {
		return nil
	}
	spare := slices.DeleteFunc(workload.Controlled[*discoveryv1.EndpointSlice](f.client, service), func(s *discoveryv1.EndpointSlice) bool {
		return f.serviceOf(s) != service.Name || s.DeletionTimestamp != nil
	})
	labels := inheritedLabels(service)
	labels[discoveryv1.LabelServiceName], labels[discoveryv1.LabelManagedBy] = service.Name, sliceManager

	var errs []error
	for _, want := range f.slicesOf(service, pods) {
		want.Labels = maps.Clone(labels)
		if len(spare) == 0 {
			want.Namespace, want.GenerateName = service.Namespace, service.Name+"-"
			want.OwnerReferences = []metav1.OwnerReference{workload.ControllerRef(service)}
			_, err := f.client.Create(ctx, want)
			errs = append(errs, err)
			continue
		}
		i := max(0, withPorts(spare, want.Ports))
		stored := spare[i]
		spare = slices.Delete(spare, i, i+1)
		if !maps.Equal(stored.Labels, labels) || !equality.Semantic.DeepEqual(stored.Ports, want.Ports) || !equality.Semantic.DeepEqual(stored.Endpoints, want.Endpoints) {
			_, err := typed.Update(ctx, f.client, stored, func(s *discoveryv1.EndpointSlice) {
				s.Labels, s.Ports, s.Endpoints = want.Labels, want.Ports, want.Endpoints
			})
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, workload.Delete(ctx, f.client, spare...))...)
}

func withPorts(all []*discoveryv1.EndpointSlice, ports []discoveryv1.EndpointPort) int {
	return slices.IndexFunc(all, func(s *discoveryv1.EndpointSlice) bool { return equality.Semantic.DeepEqual(s.Ports, ports) })
}

// slicesOf gives a Service without pods one empty slice.
func (f sliced) slicesOf(service *corev1.Service, pods []*corev1.Pod) (all []*discoveryv1.EndpointSlice) {
	if len(pods) == 0 {
		return []*discoveryv1.EndpointSlice{{AddressType: discoveryv1.AddressTypeIPv4}}
	}
	for _, pod := range pods {
		var ports []discoveryv1.EndpointPort
		for _, p := range portsOf(service, pod) {
			ports = append(ports, discoveryv1.EndpointPort{Name: &p.Name, Port: &p.Port, Protocol: &p.Protocol, AppProtocol: p.AppProtocol})
		}
		i := withPorts(all, ports)
		if i < 0 {
			i, all = len(all), append(all, &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, Ports: ports})
		}
		all[i].Endpoints = append(all[i].Endpoints, f.endpointOf(service, pod))
	}
	return all
}

func (f sliced) endpointOf(service *corev1.Service, pod *corev1.Pod) discoveryv1.Endpoint {
	address, serving, terminating := addressOf(service, pod), podstatus.Ready(pod), pod.DeletionTimestamp != nil
	e := discoveryv1.Endpoint{
		Addresses: []string{address.IP}, NodeName: address.NodeName, TargetRef: address.TargetRef,
		Conditions: discoveryv1.EndpointConditions{
			Ready: new(service.Spec.PublishNotReadyAddresses || serving && !terminating), Serving: &serving, Terminating: &terminating,
		},
	}
	if address.Hostname != "" {
		e.Hostname = &address.Hostname
	}
	if node := typed.Nodes.Get(f.client, "", pod.Spec.NodeName); node != nil && node.Labels[corev1.LabelTopologyZone] != "" {
		e.Zone = new(node.Labels[corev1.LabelTopologyZone])
	}
	return e
}
