package kinds

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// The first node ports are left for users to ask for.
const firstNodePort, firstDynamicPort, lastNodePort = 30000, 30086, 32767

var serviceRules = rules[corev1.Service]{
	validName: func(v Version) func(string, bool) []string {
		if v.has(relaxedServiceNameValidation) {
			return apivalidation.NameIsDNSLabel
		}
		return apivalidation.NameIsDNS1035Label
	},
	defaults: defaultService,
	hide: func(svc *corev1.Service) {
		if !hasClusterIP(&svc.Spec) {
			svc.Spec.InternalTrafficPolicy = nil
		}
	},
	prepare:  prepareService,
	validate: validateService,
	validateStatus: func(c *checker, svc, _ *corev1.Service) {
		c.forbidden(svc.Spec.Type != corev1.ServiceTypeLoadBalancer && len(svc.Status.LoadBalancer.Ingress) > 0,
			statusPath.Child("loadBalancer", "ingress"), "may only be used when `spec.type` is 'LoadBalancer'")
	},
	fields: func(svc *corev1.Service) fields.Set {
		return fields.Set{"spec.clusterIP": svc.Spec.ClusterIP, "spec.type": string(svc.Spec.Type)}
	},
	fieldsSince: serviceFieldSelectors,
}

func hasClusterIP(s *corev1.ServiceSpec) bool { return s.Type != corev1.ServiceTypeExternalName }

func isBalanced(s *corev1.ServiceSpec) bool { return s.Type == corev1.ServiceTypeLoadBalancer }

func hasNodePorts(s *corev1.ServiceSpec) bool {
	return s.Type == corev1.ServiceTypeNodePort || isBalanced(s)
}

func isExposed(s *corev1.ServiceSpec) bool {
	return hasNodePorts(s) || s.Type == corev1.ServiceTypeClusterIP && len(s.ExternalIPs) > 0
}

func hasHealthCheck(s *corev1.ServiceSpec) bool {
	return isBalanced(s) && s.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func defaultService(svc *corev1.Service, v Version) {
	s := &svc.Spec
	fill(&s.Type, corev1.ServiceTypeClusterIP)
	fill(&s.SessionAffinity, corev1.ServiceAffinityNone)
	switch s.SessionAffinity {
	case corev1.ServiceAffinityNone:
		s.SessionAffinityConfig = nil
	case corev1.ServiceAffinityClientIP:
		fillPtr(&s.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		fillPtr(&s.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		fillPtr(&s.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	for i := range s.Ports {
		port := &s.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if isExposed(s) {
		fill(&s.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if hasNodePorts(s) || s.Type == corev1.ServiceTypeClusterIP {
		fillPtr(&s.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if isBalanced(s) {
		fillPtr(&s.AllocateLoadBalancerNodePorts, true)
		for i, ingress := range svc.Status.LoadBalancer.Ingress {
			if ingress.IP != "" && v.has(loadBalancerIPMode) {
				fillPtr(&svc.Status.LoadBalancer.Ingress[i].IPMode, corev1.LoadBalancerIPModeVIP)
			}
		}
	}
}

func prepareService(svc, old *corev1.Service, _ Version) {
	s := &svc.Spec
	if old == nil || !isBalanced(s) {
		svc.Status.LoadBalancer = corev1.LoadBalancerStatus{}
	}
	if old == nil {
		svc.Status.Conditions = nil
	} else {
		keepAllocations(s, &old.Spec)
		dropAllocations(s, &old.Spec)
	}
	allocate(svc)
}

// keepAllocations lets an update leave out what the server chose.
func keepAllocations(s, old *corev1.ServiceSpec) {
	if hasClusterIP(s) && hasClusterIP(old) {
		fill(&s.ClusterIP, old.ClusterIP)
		fill(&s.IPFamilyPolicy, old.IPFamilyPolicy)
		if s.ClusterIP != old.ClusterIP && slices.Equal(s.ClusterIPs, old.ClusterIPs) {
			s.ClusterIPs = nil
		}
	}
	if hasNodePorts(s) && hasNodePorts(old) {
		for _, was := range old.Ports {
			i := slices.IndexFunc(s.Ports, func(p corev1.ServicePort) bool { return p.Name == was.Name })
			if i >= 0 && !usesNodePort(s, was.NodePort) {
				fill(&s.Ports[i].NodePort, was.NodePort)
			}
		}
	}
	if hasHealthCheck(s) && hasHealthCheck(old) {
		fill(&s.HealthCheckNodePort, old.HealthCheckNodePort)
	}
}

func usesNodePort(s *corev1.ServiceSpec, port int32) bool {
	return slices.ContainsFunc(s.Ports, func(p corev1.ServicePort) bool { return p.NodePort == port })
}

// dropAllocations clears what the old type needed and the new one forbids,
// unless the update changed it.
func dropAllocations(s, old *corev1.ServiceSpec) {
	if hasClusterIP(old) && !hasClusterIP(s) {
		if s.ClusterIP == old.ClusterIP {
			s.ClusterIP, s.ClusterIPs = "", nil
		}
		if ptr.Equal(s.InternalTrafficPolicy, old.InternalTrafficPolicy) {
			s.InternalTrafficPolicy = nil
		}
		if slices.Equal(s.IPFamilies, old.IPFamilies) {
			s.IPFamilies = nil
		}
		if ptr.Equal(s.IPFamilyPolicy, old.IPFamilyPolicy) {
			s.IPFamilyPolicy = nil
		}
	}
	isNew := func(p corev1.ServicePort) bool { return p.NodePort != 0 && !usesNodePort(old, p.NodePort) }
	if hasNodePorts(old) && !hasNodePorts(s) && !slices.ContainsFunc(s.Ports, isNew) {
		for i := range s.Ports {
			s.Ports[i].NodePort = 0
		}
	}
	if hasHealthCheck(old) && !hasHealthCheck(s) && s.HealthCheckNodePort == old.HealthCheckNodePort {
		s.HealthCheckNodePort = 0
	}
	if isBalanced(old) && !isBalanced(s) {
		if ptr.Equal(s.AllocateLoadBalancerNodePorts, old.AllocateLoadBalancerNodePorts) {
			s.AllocateLoadBalancerNodePorts = nil
		}
		if ptr.Equal(s.LoadBalancerClass, old.LoadBalancerClass) {
			s.LoadBalancerClass = nil
		}
	}
	if isExposed(old) && !isExposed(s) && s.ExternalTrafficPolicy == old.ExternalTrafficPolicy {
		s.ExternalTrafficPolicy = ""
	}
}

// allocate gives a service its address and ports, on an IPv4 cluster. They
// follow from its UID, and nothing stops two services from sharing one.
func allocate(svc *corev1.Service) {
	s := &svc.Spec
	if !hasClusterIP(s) {
		return
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(svc.UID)) // A hash never fails.
	n := hash.Sum32()

	if len(s.ClusterIPs) == 0 {
		fill(&s.ClusterIP, fmt.Sprintf("10.96.%d.%d", 1+n>>8%254, 1+n%254))
		s.ClusterIPs = []string{s.ClusterIP}
	}
	// With no address and no selector, nothing ties it to the cluster's family.
	anyFamily := s.ClusterIP == corev1.ClusterIPNone && len(s.Selector) == 0
	if anyFamily {
		fillPtr(&s.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
	}
	fillPtr(&s.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack)
	if len(s.IPFamilies) == 0 {
		s.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	if anyFamily && len(s.IPFamilies) == 1 && *s.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
		second := corev1.IPv6Protocol
		if s.IPFamilies[0] == second {
			second = corev1.IPv4Protocol
		}
		s.IPFamilies = append(s.IPFamilies, second)
	}

	freePort := func() int32 {
		for ; ; n++ {
			if port := firstDynamicPort + int32(n%(lastNodePort-firstDynamicPort)); !usesNodePort(s, port) && port != s.HealthCheckNodePort {
				return port
			}
		}
	}
	if hasNodePorts(s) && ptr.Deref(s.AllocateLoadBalancerNodePorts, true) && len(s.Ports) < lastNodePort-firstDynamicPort-1 {
		for i := range s.Ports {
			fill(&s.Ports[i].NodePort, freePort())
		}
		if hasHealthCheck(s) {
			fill(&s.HealthCheckNodePort, freePort())
		}
	} else if hasHealthCheck(s) {
		fill(&s.HealthCheckNodePort, lastNodePort)
	}
}

func validateService(c *checker, svc, old *corev1.Service) {
	s := &svc.Spec
	oneOf(c, specPath.Child("type"), &s.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	c.labels(specPath.Child("selector"), s.Selector)
	c.servicePorts(specPath.Child("ports"), s)
	c.serviceAddress(s)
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
	oneOf(c, specPath.Child("ipFamilyPolicy"), s.IPFamilyPolicy, corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if !headless || len(s.Selector) > 0 {
		c.invalid(*s.IPFamilyPolicy == corev1.IPFamilyPolicyRequireDualStack, specPath.Child("ipFamilyPolicy"), s.IPFamilyPolicy, "this cluster is not configured for dual-stack services")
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
