package kinds

import (
	"math"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// podSpec checks a defaulted spec, which is a pod's own or a template's.
func (c *checker) podSpec(p *field.Path, s *corev1.PodSpec, isPod bool) {
	volumes := c.volumes(p.Child("volumes"), s.Volumes)
	c.containers(p, s, volumes, isPod)
	c.placement(p, s)
	c.podSecurity(p, s)
	c.podDNS(p, s)

	oneOf(c, p.Child("restartPolicy"), &s.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	between(c, p.Child("activeDeadlineSeconds"), s.ActiveDeadlineSeconds, 1, math.MaxInt32)
	c.optional(p.Child("serviceAccountName"), s.ServiceAccountName, dnsSubdomain)
	c.optional(p.Child("nodeName"), s.NodeName, dnsSubdomain)
	c.optional(p.Child("hostname"), s.Hostname, dnsLabel)
	c.optional(p.Child("subdomain"), s.Subdomain, dnsLabel)
	c.optional(p.Child("priorityClassName"), s.PriorityClassName, dnsSubdomain)
	c.ifSet(p.Child("runtimeClassName"), s.RuntimeClassName, dnsSubdomain)
	oneOf(c, p.Child("preemptionPolicy"), s.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	if s.OS != nil {
		oneOf(c, p.Child("os"), &s.OS.Name, corev1.Linux, corev1.Windows)
	}
	for i, gate := range s.ReadinessGates {
		c.matches(p.Child("readinessGates").Index(i).Child("conditionType"), string(gate.ConditionType), qualifiedName)
	}
	gates := seen[string]{}
	for i, gate := range s.SchedulingGates {
		c.matches(p.Child("schedulingGates").Index(i), gate.Name, qualifiedName)
		gates.once(c, p.Child("schedulingGates").Index(i), gate.Name)
	}
	claims := seen[string]{}
	for i, claim := range s.ResourceClaims {
		p := p.Child("resourceClaims").Index(i)
		c.required(p.Child("name"), claim.Name, dnsLabel)
		claims.once(c, p.Child("name"), claim.Name)
		c.invalid((claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil), p, claim, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")
		c.ifSet(p.Child("resourceClaimName"), claim.ResourceClaimName, dnsSubdomain)
		c.ifSet(p.Child("resourceClaimTemplateName"), claim.ResourceClaimTemplateName, dnsSubdomain)
	}
	if s.Resources != nil {
		c.podResources(p, s)
	}
	c.forbidden(!isPod && len(s.EphemeralContainers) > 0, p.Child("ephemeralContainers"), "ephemeral containers not allowed in pod template")
}

func (c *checker) podDNS(p *field.Path, s *corev1.PodSpec) {
	oneOf(c, p.Child("dnsPolicy"), &s.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault, corev1.DNSNone)
	for i, alias := range s.HostAliases {
		p := p.Child("hostAliases").Index(i)
		c.matches(p.Child("ip"), alias.IP, ipAddress)
		for j, name := range alias.Hostnames {
			c.matches(p.Child("hostnames").Index(j), name, dnsSubdomain)
		}
	}
	p = p.Child("dnsConfig")
	config := s.DNSConfig
	if config == nil {
		c.missing(s.DNSPolicy == corev1.DNSNone, p)
		return
	}
	c.missing(s.DNSPolicy == corev1.DNSNone && len(config.Nameservers) == 0, p.Child("nameservers"))
	c.invalid(len(config.Nameservers) > 3, p.Child("nameservers"), config.Nameservers, "must not have more than 3 nameservers")
	for i, server := range config.Nameservers {
		c.matches(p.Child("nameservers").Index(i), server, ipAddress)
	}
	for i, search := range config.Searches {
		name := strings.TrimSuffix(search, ".")
		if c.has(relaxedDNSSearchValidation) {
			c.optional(p.Child("searches").Index(i), name, validation.IsDNS1123SubdomainWithUnderscore)
			c.missing(search == "", p.Child("searches").Index(i))
		} else {
			c.matches(p.Child("searches").Index(i), name, dnsSubdomain)
		}
	}
	for i, option := range config.Options {
		c.missing(option.Name == "", p.Child("options").Index(i))
	}
}

func (c *checker) podSecurity(spec *field.Path, s *corev1.PodSpec) {
	p, sc := spec.Child("securityContext"), s.SecurityContext
	c.id(p.Child("fsGroup"), sc.FSGroup)
	c.id(p.Child("runAsUser"), sc.RunAsUser)
	c.id(p.Child("runAsGroup"), sc.RunAsGroup)
	for i := range sc.SupplementalGroups {
		c.id(p.Child("supplementalGroups").Index(i), &sc.SupplementalGroups[i])
	}
	oneOf(c, p.Child("fsGroupChangePolicy"), sc.FSGroupChangePolicy, corev1.FSGroupChangeAlways, corev1.FSGroupChangeOnRootMismatch)
	oneOf(c, p.Child("supplementalGroupsPolicy"), sc.SupplementalGroupsPolicy, corev1.SupplementalGroupsPolicyMerge, corev1.SupplementalGroupsPolicyStrict)
	c.profiles(p, sc.SeccompProfile, sc.AppArmorProfile)
	oneOf(c, p.Child("seLinuxChangePolicy"), sc.SELinuxChangePolicy, corev1.SELinuxChangePolicyMountOption, corev1.SELinuxChangePolicyRecursive)
	c.windowsOptions(p.Child("windowsOptions"), sc.WindowsOptions, s)
	sysctls := seen[string]{}
	for i, sysctl := range sc.Sysctls {
		p := p.Child("sysctls").Index(i).Child("name")
		sysctls.once(c, p, sysctl.Name)
		c.invalid(!sysctlName.MatchString(sysctl.Name), p, sysctl.Name, "must match "+sysctlName.String())
		c.invalid(s.HostNetwork && strings.HasPrefix(sysctl.Name, "net."), p, sysctl.Name, "may not be specified when 'hostNetwork' is true")
	}
	c.invalid(s.HostPID && ptr.Deref(s.ShareProcessNamespace, false), p.Child("shareProcessNamespace"), true, "ShareProcessNamespace and HostPID cannot both be enabled")
	if !ptr.Deref(s.HostUsers, true) {
		c.forbidden(s.HostNetwork, spec.Child("hostNetwork"), "when `hostUsers` is false")
		c.forbidden(s.HostPID, spec.Child("HostPID"), "when `hostUsers` is false")
		c.forbidden(s.HostIPC, spec.Child("HostIPC"), "when `hostUsers` is false")
	}
}

var sysctlName = regexp.MustCompile(`^[a-z0-9]([-_a-z0-9./]*[a-z0-9])?$`)

func (c *checker) windowsOptions(p *field.Path, options *corev1.WindowsSecurityContextOptions, s *corev1.PodSpec) {
	if options != nil {
		c.forbidden(s.OS != nil && s.OS.Name == corev1.Linux, p, "windows options cannot be set for a linux pod")
		c.missing(ptr.Deref(options.RunAsUserName, "unset") == "", p.Child("runAsUserName"))
	}
}

func (c *checker) containerSecurity(p *field.Path, sc *corev1.SecurityContext, s *corev1.PodSpec) {
	c.windowsOptions(p.Child("windowsOptions"), sc.WindowsOptions, s)
	c.id(p.Child("runAsUser"), sc.RunAsUser)
	c.id(p.Child("runAsGroup"), sc.RunAsGroup)
	c.profiles(p, sc.SeccompProfile, sc.AppArmorProfile)
	oneOf(c, p.Child("procMount"), sc.ProcMount, corev1.DefaultProcMount, corev1.UnmaskedProcMount)
	c.invalid(ptr.Deref(sc.ProcMount, "") == corev1.UnmaskedProcMount && ptr.Deref(s.HostUsers, true), p.Child("procMount"), sc.ProcMount, "`hostUsers` must be false to use `Unmasked`")
	c.invalid(ptr.Deref(sc.Privileged, false) && !ptr.Deref(sc.AllowPrivilegeEscalation, true), p, sc, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
}

func (c *checker) id(p *field.Path, id *int64) { between(c, p, id, 0, math.MaxInt32) }

func (c *checker) profiles(p *field.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	check := func(p *field.Path, kind string, file *string) {
		oneOf(c, p.Child("type"), &kind, "Localhost", "RuntimeDefault", "Unconfined")
		c.invalid((kind == "Localhost") != (file != nil), p.Child("localhostProfile"), file, "must be set if, and only if, type is Localhost")
	}
	if seccomp != nil {
		check(p.Child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
	}
	if appArmor != nil {
		c.missing(ptr.Deref(appArmor.LocalhostProfile, "unset") == "", p.Child("appArmorProfile", "localhostProfile"))
		check(p.Child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func ipAddress(s string) []string {
	if len(validation.IsValidIPForLegacyField(nil, s, false, nil)) > 0 {
		return []string{"must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"}
	}
	return nil
}

// relativePath is a path that stays inside its volume.
func relativePath(s string) []string {
	if strings.HasPrefix(s, "/") {
		return []string{"must be a relative path"}
	}
	return noBackstep(s)
}

func noBackstep(s string) []string {
	if strings.Contains("/"+s+"/", "/../") {
		return []string{"must not contain '..'"}
	}
	return nil
}
