package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
)

func (c *checker) containers(spec *field.Path, s *corev1.PodSpec, volumes seen[string], isPod bool) {
	c.missing(len(s.Containers) == 0, spec.Child("containers"))
	names, hostPorts := seen[string]{}, seen[string]{}
	check := func(p *field.Path, container *corev1.Container, hostPorts seen[string]) {
		c.required(p.Child("name"), container.Name, dnsLabel)
		names.once(c, p.Child("name"), container.Name)
		c.missing(container.Image == "", p.Child("image"))
		c.invalid(isPod && strings.TrimSpace(container.Image) != container.Image, p.Child("image"), container.Image, "must not have leading or trailing whitespace")
		c.containerPorts(p.Child("ports"), container.Ports, hostPorts, s.HostNetwork)
		c.mounts(p.Child("volumeMounts"), container, volumes)
		c.container(p, container, s)
	}
	for i := range s.Containers {
		p, container := spec.Child("containers").Index(i), &s.Containers[i]
		check(p, container, hostPorts)
		c.probesAndHooks(p, container, s)
		c.forbidden(container.RestartPolicy != nil && !c.has(containerRestartRules), p.Child("restartPolicy"), "may not be set for non-init containers")
	}
	for i := range s.InitContainers {
		p, container := spec.Child("initContainers").Index(i), &s.InitContainers[i]
		check(p, container, seen[string]{})
		if !c.has(containerRestartRules) {
			oneOf(c, p.Child("restartPolicy"), container.RestartPolicy, corev1.ContainerRestartPolicyAlways)
		}
		if IsSidecar(container) {
			c.probesAndHooks(p, container, s)
			continue
		}
		const why = "may not be set for init containers without restartPolicy=Always"
		c.forbidden(container.Lifecycle != nil, p.Child("lifecycle"), why)
		c.forbidden(container.LivenessProbe != nil, p.Child("livenessProbe"), why)
		c.forbidden(container.ReadinessProbe != nil, p.Child("readinessProbe"), why)
		c.forbidden(container.StartupProbe != nil, p.Child("startupProbe"), why)
	}
}

func (c *checker) container(p *field.Path, container *corev1.Container, s *corev1.PodSpec) {
	oneOf(c, p.Child("imagePullPolicy"), &container.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	oneOf(c, p.Child("terminationMessagePolicy"), &container.TerminationMessagePolicy, corev1.TerminationMessageFallbackToLogsOnError, corev1.TerminationMessageReadFile)
	for i := range container.Env {
		c.envVar(p.Child("env").Index(i), &container.Env[i])
	}
	for i, from := range container.EnvFrom {
		all, p := p.Child("envFrom"), p.Child("envFrom").Index(i)
		c.optional(p.Child("prefix"), from.Prefix, c.envName())
		c.invalid(count(from.ConfigMapRef != nil, from.SecretRef != nil) != 1, all, "", "must specify exactly one of `configMapRef` and `secretRef`")
		if from.ConfigMapRef != nil {
			c.required(p.Child("configMapRef", "name"), from.ConfigMapRef.Name, dnsSubdomain)
		}
		if from.SecretRef != nil {
			c.required(p.Child("secretRef", "name"), from.SecretRef.Name, dnsSubdomain)
		}
	}
	for i, device := range container.VolumeDevices {
		p := p.Child("volumeDevices").Index(i)
		isClaim := func(v corev1.Volume) bool {
			return v.Name == device.Name && (v.PersistentVolumeClaim != nil || v.Ephemeral != nil)
		}
		c.invalid(!slices.ContainsFunc(s.Volumes, isClaim), p.Child("name"), device.Name, "must name a volume of type PersistentVolumeClaim or Ephemeral")
		c.required(p.Child("devicePath"), device.DevicePath, noBackstep)
	}
	c.resources(p.Child("resources"), &container.Resources)
	for i, claim := range container.Resources.Claims {
		if !slices.ContainsFunc(s.ResourceClaims, func(r corev1.PodResourceClaim) bool { return r.Name == claim.Name }) {
			c.add(field.NotFound(p.Child("resources", "claims").Index(i), claim.Name))
		}
	}
	for _, policy := range container.ResizePolicy {
		p := p.Child("resizePolicy")
		oneOf(c, p, &policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		oneOf(c, p, &policy.RestartPolicy, corev1.NotRequired, corev1.RestartContainer)
		c.invalid(s.RestartPolicy == corev1.RestartPolicyNever && policy.RestartPolicy != corev1.NotRequired, p, policy.RestartPolicy, "must be 'NotRequired' when `restartPolicy` is 'Never'")
	}
	if container.SecurityContext != nil {
		c.containerSecurity(p.Child("securityContext"), container.SecurityContext, s)
	}
}

func (c *checker) containerPorts(list *field.Path, ports []corev1.ContainerPort, hostPorts seen[string], hostNetwork bool) {
	names := seen[string]{}
	for i, port := range ports {
		p := list.Index(i)
		if port.Name != "" {
			c.matches(p.Child("name"), port.Name, validation.IsValidPortName)
			names.once(c, p.Child("name"), port.Name)
		}
		c.port(p.Child("containerPort"), port.ContainerPort)
		c.protocol(p.Child("protocol"), port.Protocol)
		if port.HostPort != 0 {
			c.port(p.Child("hostPort"), port.HostPort)
			hostPorts.once(c, p.Child("hostPort"), fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort))
			c.invalid(hostNetwork && port.HostPort != port.ContainerPort, p.Child("hostPort"), port.HostPort, "must match `containerPort` when `hostNetwork` is true")
		}
	}
}

func (c *checker) protocol(p *field.Path, protocol corev1.Protocol) {
	oneOf(c, p, &protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func (c *checker) envName() format {
	if c.has(relaxedEnvironmentVariableValidation) {
		return validation.IsRelaxedEnvVarName
	}
	return validation.IsEnvVarName
}

func (c *checker) envVar(p *field.Path, env *corev1.EnvVar) {
	c.required(p.Child("name"), env.Name, c.envName())
	from := env.ValueFrom
	if from == nil {
		return
	}
	p = p.Child("valueFrom")
	sources := count(from.FieldRef != nil, from.ResourceFieldRef != nil, from.ConfigMapKeyRef != nil, from.SecretKeyRef != nil, from.FileKeyRef != nil)
	c.invalid(sources != 1, p, "", "must specify exactly one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`")
	c.invalid(sources > 0 && env.Value != "", p, "", "may not be specified when `value` is not empty")
	c.fieldRef(p.Child("fieldRef"), from.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "spec.host",
		"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	c.resourceFieldRef(p.Child("resourceFieldRef"), from.ResourceFieldRef)
	if ref := from.ConfigMapKeyRef; ref != nil {
		c.matches(p.Child("configMapKeyRef", "name"), ref.Name, dnsSubdomain)
		c.required(p.Child("configMapKeyRef", "key"), ref.Key, configKey)
	}
	if ref := from.SecretKeyRef; ref != nil {
		c.matches(p.Child("secretKeyRef", "name"), ref.Name, dnsSubdomain)
		c.required(p.Child("secretKeyRef", "key"), ref.Key, configKey)
	}
}

func (c *checker) fieldRef(p *field.Path, ref *corev1.ObjectFieldSelector, allowed ...string) {
	if ref == nil {
		return
	}
	if name, key, subscripted := strings.Cut(ref.FieldPath, "['"); subscripted && strings.HasSuffix(key, "']") {
		key = strings.TrimSuffix(key, "']")
		switch name {
		case "metadata.labels":
			c.matches(p, key, qualifiedName)
			return
		case "metadata.annotations":
			c.matches(p, strings.ToLower(key), qualifiedName)
			return
		}
	}
	oneOf(c, p.Child("fieldPath"), &ref.FieldPath, allowed...)
}

func (c *checker) resourceFieldRef(p *field.Path, ref *corev1.ResourceFieldSelector) {
	if ref != nil && !strings.HasPrefix(ref.Resource, "limits.hugepages-") && !strings.HasPrefix(ref.Resource, "requests.hugepages-") {
		oneOf(c, p.Child("resource"), &ref.Resource, "limits.cpu", "limits.ephemeral-storage", "limits.memory",
			"requests.cpu", "requests.ephemeral-storage", "requests.memory")
	}
}

func (c *checker) mounts(list *field.Path, container *corev1.Container, volumes seen[string]) {
	paths := map[string]bool{}
	for i, mount := range container.VolumeMounts {
		p := list.Index(i)
		if !volumes[mount.Name] {
			c.add(field.NotFound(p.Child("name"), mount.Name))
		}
		c.missing(mount.MountPath == "", p.Child("mountPath"))
		c.invalid(paths[mount.MountPath], p.Child("mountPath"), mount.MountPath, "must be unique")
		paths[mount.MountPath] = true
		c.optional(list.Child("subPath"), mount.SubPath, relativePath)
		c.optional(list.Child("subPathExpr"), mount.SubPathExpr, relativePath)
		c.invalid(mount.SubPath != "" && mount.SubPathExpr != "", p.Child("subPathExpr"), mount.SubPathExpr, "subPathExpr and subPath are mutually exclusive")

		propagation := ptr.Deref(mount.MountPropagation, corev1.MountPropagationNone)
		oneOf(c, list.Child("mountPropagation"), &propagation, corev1.MountPropagationBidirectional, corev1.MountPropagationHostToContainer, corev1.MountPropagationNone)
		privileged := container.SecurityContext != nil && ptr.Deref(container.SecurityContext.Privileged, false)
		c.forbidden(propagation == corev1.MountPropagationBidirectional && !privileged, list.Child("mountPropagation"), "Bidirectional mount propagation is available only to privileged containers")
		recursive := ptr.Deref(mount.RecursiveReadOnly, corev1.RecursiveReadOnlyDisabled) != corev1.RecursiveReadOnlyDisabled
		c.forbidden(recursive && (!mount.ReadOnly || propagation != corev1.MountPropagationNone), list.Child("recursiveReadOnly"), "may only be specified when readOnly is true and there is no mountPropagation")
	}
}

func (c *checker) resources(p *field.Path, r *corev1.ResourceRequirements) {
	for _, list := range []struct {
		name       string
		quantities corev1.ResourceList
	}{{"limits", r.Limits}, {"requests", r.Requests}} {
		for _, name := range slices.Sorted(maps.Keys(list.quantities)) {
			p, q := p.Child(list.name).Key(string(name)), list.quantities[name]
			standard := isCompute(name) || isHugePages(name) || name == corev1.ResourceEphemeralStorage
			if !standard {
				c.matches(p, string(name), qualifiedName)
				c.invalid(!strings.Contains(string(name), "/"), p, name, "must be a standard resource type or fully qualified")
			}
			c.invalid(q.Sign() < 0, p, q.String(), "must be greater than or equal to 0")
			c.invalid(isExtended(name) && q.MilliValue()%1000 != 0, p, q.String(), "must be an integer")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		request, exact := r.Requests[name], isExtended(name) || isHugePages(name)
		limit, limited := r.Limits[name]
		switch {
		case !limited:
			c.missing(exact, p.Child("limits"))
		case exact && request.Cmp(limit) != 0:
			c.invalid(true, p.Child("requests"), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, &limit))
		case request.Cmp(limit) > 0:
			c.invalid(true, p.Child("requests"), request.String(), fmt.Sprintf("must be less than or equal to %s limit of %s", name, &limit))
		}
	}
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// podResources checks that a pod's own resources cover its containers'.
func (c *checker) podResources(spec *field.Path, s *corev1.PodSpec) {
	p := spec.Child("resources")
	c.resources(p, s.Resources)
	sum := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *s}, resourcehelper.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(s.Resources.Requests)) {
		request := s.Resources.Requests[name]
		c.invalid(request.Cmp(sum[name]) < 0, p.Child("requests").Key(string(name)), request.String(), "must be greater than or equal to aggregate container requests")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Resources.Limits)) {
		limit := s.Resources.Limits[name]
		c.invalid(!resourcehelper.IsSupportedPodLevelResource(name), p.Child("limits").Key(string(name)), name, "must be cpu, memory or hugepages")
		for i := range s.Containers {
			c.invalid(limit.Cmp(s.Containers[i].Resources.Limits[name]) < 0, p.Child("containers").Index(i).Key(string(name)).Child("limits"),
				s.Containers[i].Resources.Limits[name], "must be less than or equal to pod limits of "+limit.String())
		}
	}
}

func (c *checker) probesAndHooks(p *field.Path, container *corev1.Container, s *corev1.PodSpec) {
	c.probe(p.Child("livenessProbe"), container.LivenessProbe, true)
	c.probe(p.Child("readinessProbe"), container.ReadinessProbe, false)
	c.probe(p.Child("startupProbe"), container.StartupProbe, true)
	if hooks := container.Lifecycle; hooks != nil {
		c.hook(p.Child("lifecycle", "postStart"), hooks.PostStart, *s.TerminationGracePeriodSeconds)
		c.hook(p.Child("lifecycle", "preStop"), hooks.PreStop, *s.TerminationGracePeriodSeconds)
	}
}

func (c *checker) probe(p *field.Path, probe *corev1.Probe, kills bool) {
	if probe == nil {
		return
	}
	if c.handler(p, probe.Exec, probe.HTTPGet, probe.TCPSocket, "grpc", probe.GRPC != nil) {
		c.port(p.Child("grpc", "port"), probe.GRPC.Port)
	}
	atLeast(c, p.Child("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(c, p.Child("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(c, p.Child("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(c, p.Child("successThreshold"), &probe.SuccessThreshold, 0)
	atLeast(c, p.Child("failureThreshold"), &probe.FailureThreshold, 0)
	atLeast(c, p.Child("terminationGracePeriodSeconds"), probe.TerminationGracePeriodSeconds, 1)
	c.invalid(kills && probe.SuccessThreshold != 1, p.Child("successThreshold"), probe.SuccessThreshold, "must be 1")
	c.invalid(!kills && probe.TerminationGracePeriodSeconds != nil, p.Child("terminationGracePeriodSeconds"), probe.TerminationGracePeriodSeconds, "must not be set for readinessProbes")
}

func (c *checker) hook(p *field.Path, h *corev1.LifecycleHandler, gracePeriod int64) {
	if h != nil && c.handler(p, h.Exec, h.HTTPGet, h.TCPSocket, "sleep", h.Sleep != nil) {
		least := int64(1)
		if c.has(podLifecycleSleepActionAllowZero) {
			least = 0
		}
		between(c, p.Child("sleep"), &h.Sleep.Seconds, least, gracePeriod)
	}
}

// handler demands exactly one action. Probes and hooks each have one more kind
// of action, and handler tells whether the caller must check that one.
func (c *checker) handler(p *field.Path, exec *corev1.ExecAction, get *corev1.HTTPGetAction, tcp *corev1.TCPSocketAction, other string, hasOther bool) bool {
	switch c.union(p, "handler", member{"exec", exec != nil}, member{"httpGet", get != nil}, member{"tcpSocket", tcp != nil}, member{other, hasOther}) {
	case "exec":
		c.missing(len(exec.Command) == 0, p.Child("exec", "command"))
	case "httpGet":
		c.portOrName(p.Child("httpGet", "port"), get.Port)
		oneOf(c, p.Child("httpGet", "scheme"), &get.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
		for _, header := range get.HTTPHeaders {
			c.matches(p.Child("httpGet", "httpHeaders"), header.Name, validation.IsHTTPHeaderName)
		}
	case "tcpSocket":
		c.portOrName(p.Child("tcpSocket", "port"), tcp.Port)
	case other:
		return true
	}
	return false
}
