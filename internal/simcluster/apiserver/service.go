package apiserver

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// prepareService prepares a Service, and then settles which addresses it holds.
func (c *call) prepareService(service *corev1.Service, old kube.Object) error {
	asked := service.Spec.DeepCopy()
	c.typ.Prepare(service, old)
	var others []*corev1.ServiceSpec
	for _, o := range c.server.List(c.Key.GroupKind, "") {
		if other := o.(*corev1.Service); other.Name != service.Name || other.Namespace != service.Namespace {
			others = append(others, &other.Spec)
		}
	}
	if err := cmp.Or(claimAddress(&service.Spec, asked, others), claimPorts(&service.Spec, asked, others)); err != nil {
		return apierrors.NewInvalid(c.Key.GroupKind, service.Name, field.ErrorList{err})
	}
	return nil
}

// claimAddress keeps two services from sharing a cluster IP. A taken one is an
// error if the client asked for it, and otherwise gives way to the next.
func claimAddress(s, asked *corev1.ServiceSpec, others []*corev1.ServiceSpec) *field.Error {
	address, err := netip.ParseAddr(s.ClusterIP)
	for err == nil && slices.ContainsFunc(others, func(other *corev1.ServiceSpec) bool { return other.ClusterIP == s.ClusterIP }) {
		if asked.ClusterIP != "" {
			return field.Invalid(field.NewPath("spec", "clusterIPs"), s.ClusterIPs, fmt.Sprintf("failed to allocate IP %s: provided IP is already allocated", address))
		}
		address = address.Next()
		s.ClusterIP, s.ClusterIPs = address.String(), []string{address.String()}
	}
	return nil
}

// claimPorts is claimAddress for node ports.
func claimPorts(s, asked *corev1.ServiceSpec, others []*corev1.ServiceSpec) *field.Error {
	const firstPort, ports = 30000, 2768
	claim := func(port *int32, chosen bool, path *field.Path) *field.Error {
		taken := func(port int32) bool {
			return slices.ContainsFunc(others, func(other *corev1.ServiceSpec) bool { return holdsPort(other, port) })
		}
		if *port == 0 || !taken(*port) {
			return nil
		}
		if chosen {
			return field.Invalid(path, *port, "provided port is already allocated")
		}
		for step := range int32(ports) {
			if next := firstPort + (*port+step)%ports; !taken(next) && !holdsPort(s, next) {
				*port = next
				return nil
			}
		}
		return field.Invalid(path, 0, "failed to allocate a nodePort: range is full")
	}
	spec := field.NewPath("spec")
	for i := range s.Ports {
		if err := claim(&s.Ports[i].NodePort, asked.Ports[i].NodePort != 0, spec.Child("ports").Index(i).Child("nodePort")); err != nil {
			return err
		}
	}
	return claim(&s.HealthCheckNodePort, asked.HealthCheckNodePort != 0, spec.Child("healthCheckNodePort"))
}

func holdsPort(s *corev1.ServiceSpec, port int32) bool {
	return s.HealthCheckNodePort == port || slices.ContainsFunc(s.Ports, func(p corev1.ServicePort) bool { return p.NodePort == port })
}
