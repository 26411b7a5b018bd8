package kinds

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

func validateService(c *checker, svc, old *corev1.Service) {
	s := &svc.Spec
	oneOf(c, specPath.Child("type"), &s.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	c.labels(specPath.Child("selector"), s.Selector)
	c.servicePorts(specPath.Child("ports"), s)
	c.serviceAddress(s)
	if hasClusterIP(s) {
		c.ipFamilies(s, old)
	}
	oneOf(c, specPath.Child("sessionAffinity"), &s.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone)
	if s.SessionAffinity == corev1.ServiceAffinityClientIP {
		between(c, specPath.Child("sessionAffinityConfig", "clientIP", "timeoutSeconds"), s.SessionAffinityConfig.ClientIP.TimeoutSeconds, 1, 86400)
	}
	const onlyBalanced = "may only be used when `type` is 'LoadBalancer'"
	c.forbidden(!isBalanced(s) && s.AllocateLoadBalancerNodePorts != nil, specPath.Child("allocateLoadBalancerNodePorts"), onlyBalanced)
	c.forbidden(!isBalanced(s) && s.LoadBalancerClass != nil, specPath.Child("loadBalancerClass"), onlyBalanced)
	c.forbidden(!isBalanced(s) && len(s.LoadBalancerSourceRanges) > 0, specPath.Child("LoadBalancerSourceRanges"), onlyBalanced)
	oneOf(c, specPath.Child("externalTrafficPolicy"), &s.ExternalTrafficPolicy, "", "Cluster", "Local")
	c.invalid(!isExposed(s) && s.ExternalTrafficPolicy != "", specPath.Child("externalTrafficPolicy"), s.ExternalTrafficPolicy, "may only be set for externally-accessible services")
	c.invalid(!hasHealthCheck(s) && s.HealthCheckNodePort != 0, specPath.Child("healthCheckNodePort"), s.HealthCheckNodePort, "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'")
	oneOf(c, specPath.Child("internalTrafficPolicy"), s.InternalTrafficPolicy, "Cluster", "Local")
	if c.has(preferSameTrafficDistribution) {
		oneOf(c, specPath.Child("trafficDistribution"), s.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
	} else {
		oneOf(c, specPath.Child("trafficDistribution"), s.TrafficDistribution, "PreferClose")
	}
	if old == nil {
		return
	}
	if was := &old.Spec; hasClusterIP(s) && hasClusterIP(was) {
		c.invalid(s.ClusterIP != was.ClusterIP, specPath.Child("clusterIPs").Index(0), s.ClusterIPs, "may not change once set")
		c.invalid(isBalanced(s) && isBalanced(was) && !ptr.Equal(s.LoadBalancerClass, was.LoadBalancerClass), specPath.Child("loadBalancerClass"), s.LoadBalancerClass, "may not change once set")
	}
}

func (c *checker) serviceAddress(s *corev1.ServiceSpec) {
	for i, ip := range s.ExternalIPs {
		c.matches(specPath.Child("externalIPs").Index(i), ip, ipAddress)
	}
	if !hasClusterIP(s) {
		const why = "may not be set for ExternalName services"
		c.required(specPath.Child("externalName"), strings.TrimSuffix(s.ExternalName, "."), dnsSubdomain)
		c.forbidden(s.ClusterIP != "" || len(s.ClusterIPs) > 0, specPath.Child("clusterIPs"), why)
		c.forbidden(len(s.IPFamilies) > 0, specPath.Child("ipFamilies"), why)
		c.forbidden(s.IPFamilyPolicy != nil, specPath.Child("ipFamilyPolicy"), why)
		return
	}
	p := specPath.Child("clusterIPs")
	headless := s.ClusterIP == corev1.ClusterIPNone
	c.invalid(s.ClusterIPs[0] != s.ClusterIP, p, s.ClusterIPs, "first value must match `clusterIP`")
	c.invalid(headless && hasNodePorts(s), p.Index(0), s.ClusterIP, "may not be set to 'None' for "+string(s.Type)+" services")
	if !headless {
		c.matches(p.Index(0), s.ClusterIPs[0], ipAddress)
	}
}

func (c *checker) ipFamilies(s *corev1.ServiceSpec, old *corev1.Service) {
	p, policy := specPath.Child("ipFamilyPolicy"), *s.IPFamilyPolicy
	oneOf(c, p, &policy, corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if old != nil && policy != corev1.IPFamilyPolicySingleStack {
		c.invalid(releasesFamily(s, &old.Spec) && s.ClusterIP == corev1.ClusterIPNone, p, policy, "must be 'SingleStack' to release the secondary IP family")
		if policy == corev1.IPFamilyPolicyPreferDualStack && slices.Equal(s.IPFamilies, old.Spec.IPFamilies) {
			return
		}
	}
	if s.ClusterIP != corev1.ClusterIPNone || len(s.Selector) > 0 {
		c.invalid(policy == corev1.IPFamilyPolicyRequireDualStack, p, policy, "this cluster is not configured for dual-stack services")
		for i, family := range s.IPFamilies {
			c.invalid(family != corev1.IPv4Protocol, specPath.Child("ipFamilies").Index(i), family, "not configured on this cluster")
		}
	}
}

func (c *checker) servicePorts(list *field.Path, s *corev1.ServiceSpec) {
	c.missing(len(s.Ports) == 0 && hasClusterIP(s) && s.ClusterIP != corev1.ClusterIPNone, list)
	names, ports := seen[string]{}, seen[string]{}
	for i, port := range s.Ports {
		p := list.Index(i)
		if !c.missing(port.Name == "" && len(s.Ports) > 1, p.Child("name")) {
			c.optional(p.Child("name"), port.Name, dnsLabel)
			names.once(c, p.Child("name"), port.Name)
		}
		c.port(p.Child("port"), port.Port)
		c.protocol(p.Child("protocol"), port.Protocol)
		c.portOrName(p.Child("targetPort"), port.TargetPort)
		ports.once(c, p, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
		c.ifSet(p.Child("appProtocol"), port.AppProtocol, qualifiedName)
		c.forbidden(port.NodePort != 0 && s.Type == corev1.ServiceTypeClusterIP, p.Child("nodePort"), "may not be used when `type` is 'ClusterIP'")
		if port.NodePort != 0 && hasNodePorts(s) {
			between(c, p.Child("nodePort"), &port.NodePort, firstNodePort, lastNodePort)
		}
	}
}
