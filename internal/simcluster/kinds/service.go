package kinds

import (
	"fmt"
	"hash/fnv"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/intstr"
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
	hide: func(svc *corev1.Service, _ bool) {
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
	allocate(svc, old != nil && releasesFamily(s, &old.Spec))
}

// keepAllocations lets an update leave out what the server chose.
func keepAllocations(s, old *corev1.ServiceSpec) {
	if hasClusterIP(s) && hasClusterIP(old) {
		fill(&s.ClusterIP, old.ClusterIP)
		fill(&s.IPFamilyPolicy, old.IPFamilyPolicy)
		if ptr.Deref(s.IPFamilyPolicy, "") == corev1.IPFamilyPolicySingleStack && len(s.IPFamilies) > 1 && slices.Equal(s.IPFamilies, old.IPFamilies) {
			s.IPFamilies = s.IPFamilies[:1]
		}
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

func releasesFamily(s, old *corev1.ServiceSpec) bool {
	return len(s.IPFamilies) == 1 && len(old.IPFamilies) > 1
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
// follow from its UID, and the API server moves any that another service holds.
func allocate(svc *corev1.Service, oneFamily bool) {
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
	if anyFamily && !oneFamily && len(s.IPFamilies) == 1 && *s.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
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
