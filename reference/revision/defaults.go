package revision

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
)

// dropDefaults unsets whatever the API server would fill in anyway. The server
// does not default a template inside a custom resource, so without this a user
// who writes a default out would restart every pod.
//
// Dropping is safer than filling in: learning of one more default then changes
// no hash but those of the templates that spell it out.
func dropDefaults(pod *corev1.PodSpec) {
	drop(&pod.DNSPolicy, corev1.DNSClusterFirst)
	drop(&pod.RestartPolicy, corev1.RestartPolicyAlways)
	drop(&pod.SchedulerName, corev1.DefaultSchedulerName)
	dropPointer(&pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	dropPointer(&pod.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	dropPointer(&pod.Priority, 0)
	dropPointer(&pod.PreemptionPolicy, corev1.PreemptLowerPriority)
	if equality.Semantic.DeepEqual(pod.SecurityContext, &corev1.PodSecurityContext{}) {
		pod.SecurityContext = nil
	}

	if pod.ServiceAccountName == "" {
		pod.ServiceAccountName = pod.DeprecatedServiceAccount
	}
	pod.DeprecatedServiceAccount = ""
	drop(&pod.ServiceAccountName, "default")

	// Admission appends these two, in the opposite order.
	dropToleration(pod, corev1.TaintNodeUnreachable)
	dropToleration(pod, corev1.TaintNodeNotReady)

	respell(pod.Overhead)
	if pod.Resources != nil {
		respell(pod.Resources.Limits)
		respell(pod.Resources.Requests)
	}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			dropContainerDefaults(&containers[i], pod.HostNetwork)
		}
	}
	for i := range pod.Volumes {
		dropVolumeDefaults(&pod.Volumes[i].VolumeSource)
	}
}

func dropToleration(pod *corev1.PodSpec, taint string) {
	first := slices.IndexFunc(pod.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
	})
	if first >= 0 && first == len(pod.Tolerations)-1 && equality.Semantic.DeepEqual(pod.Tolerations[first], corev1.Toleration{
		Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
	}) {
		pod.Tolerations = pod.Tolerations[:first]
	}
}

func dropContainerDefaults(c *corev1.Container, hostNetwork bool) {
	drop(&c.ImagePullPolicy, pullPolicyFor(c.Image))
	drop(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	drop(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		port := &c.Ports[i]
		drop(&port.Protocol, corev1.ProtocolTCP)
		if hostNetwork {
			drop(&port.HostPort, port.ContainerPort)
		}
	}
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil {
			dropFieldDefaults(from.FieldRef)
			if from.FileKeyRef != nil {
				dropPointer(&from.FileKeyRef.Optional, false)
			}
		}
	}

	respell(c.Resources.Limits)
	respell(c.Resources.Requests)
	for name, limit := range c.Resources.Limits {
		if limit.Equal(c.Resources.Requests[name]) {
			delete(c.Resources.Requests, name)
		}
	}

	for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe != nil {
			dropProbeDefaults(probe)
		}
	}
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil {
				dropHTTPDefaults(hook.HTTPGet)
			}
		}
	}
}

func pullPolicyFor(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || !tagged && !pinned {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func dropProbeDefaults(probe *corev1.Probe) {
	drop(&probe.TimeoutSeconds, 1)
	drop(&probe.PeriodSeconds, 10)
	drop(&probe.SuccessThreshold, 1)
	drop(&probe.FailureThreshold, 3)
	dropHTTPDefaults(probe.HTTPGet)
	if probe.GRPC != nil {
		dropPointer(&probe.GRPC.Service, "")
	}
}

func dropHTTPDefaults(get *corev1.HTTPGetAction) {
	if get != nil {
		drop(&get.Path, "/")
		drop(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func dropFieldDefaults(field *corev1.ObjectFieldSelector) {
	if field != nil {
		drop(&field.APIVersion, "v1")
	}
}

func dropVolumeDefaults(v *corev1.VolumeSource) {
	switch {
	case v.EmptyDir != nil:
		if size := v.EmptyDir.SizeLimit; size != nil {
			*size = decimal(*size)
		}
		dropPointer(&v.EmptyDir, corev1.EmptyDirVolumeSource{})
	case v.HostPath != nil:
		dropPointer(&v.HostPath.Type, corev1.HostPathUnset)
	case v.ConfigMap != nil:
		dropPointer(&v.ConfigMap.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
	case v.Secret != nil:
		dropPointer(&v.Secret.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
	case v.DownwardAPI != nil:
		dropPointer(&v.DownwardAPI.DefaultMode, corev1.DownwardAPIVolumeSourceDefaultMode)
		for _, item := range v.DownwardAPI.Items {
			dropFieldDefaults(item.FieldRef)
		}
	case v.Projected != nil:
		dropProjectionDefaults(v.Projected)
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		claim := &v.Ephemeral.VolumeClaimTemplate.Spec
		dropPointer(&claim.VolumeMode, corev1.PersistentVolumeFilesystem)
		respell(claim.Resources.Limits)
		respell(claim.Resources.Requests)
	case v.Image != nil:
		drop(&v.Image.PullPolicy, pullPolicyFor(v.Image.Reference))
	default:
		dropDriverDefaults(v)
	}
}

func dropDriverDefaults(v *corev1.VolumeSource) {
	switch {
	case v.ISCSI != nil:
		drop(&v.ISCSI.ISCSIInterface, "default")
	case v.RBD != nil:
		drop(&v.RBD.RBDPool, "rbd")
		drop(&v.RBD.RadosUser, "admin")
		drop(&v.RBD.Keyring, "/etc/ceph/keyring")
	case v.AzureDisk != nil:
		dropPointer(&v.AzureDisk.CachingMode, corev1.AzureDataDiskCachingReadWrite)
		dropPointer(&v.AzureDisk.Kind, corev1.AzureSharedBlobDisk)
		dropPointer(&v.AzureDisk.FSType, "ext4")
		dropPointer(&v.AzureDisk.ReadOnly, false)
	case v.ScaleIO != nil:
		drop(&v.ScaleIO.StorageMode, "ThinProvisioned")
		drop(&v.ScaleIO.FSType, "xfs")
	}
}

func dropProjectionDefaults(v *corev1.ProjectedVolumeSource) {
	dropPointer(&v.DefaultMode, corev1.ProjectedVolumeSourceDefaultMode)
	for _, source := range v.Sources {
		if token := source.ServiceAccountToken; token != nil {
			dropPointer(&token.ExpirationSeconds, 3600)
		}
		if source.DownwardAPI != nil {
			for _, item := range source.DownwardAPI.Items {
				dropFieldDefaults(item.FieldRef)
			}
		}
	}
}

// respell gives equal amounts, such as 1Ki and 1024, one spelling.
func respell(list corev1.ResourceList) {
	for name, amount := range list {
		amount.RoundUp(resource.Milli)
		list[name] = decimal(amount)
	}
}

func decimal(q resource.Quantity) resource.Quantity {
	return *resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalSI)
}

func drop[T comparable](field *T, byDefault T) {
	if *field == byDefault {
		var zero T
		*field = zero
	}
}

func dropPointer[T comparable](field **T, byDefault T) {
	if *field != nil && **field == byDefault {
		*field = nil
	}
}
