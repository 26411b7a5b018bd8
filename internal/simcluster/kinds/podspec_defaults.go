package kinds

import (
	"cmp"
	"iter"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// DefaultPodTemplate makes a template what a workload would store: defaulted,
// and without the fields that the version lacks.
func DefaultPodTemplate(t *corev1.PodTemplateSpec, v Version) {
	dropUnknown(t, v)
	defaultPodSpec(&t.Spec, v)
	closeGates(&t.Spec, nil, v)
	dropDisabled(t, nil, v)
}

// PodSpecs returns the spec of a Pod, or of a built-in kind's pod template.
func PodSpecs(o kube.Object) []*corev1.PodSpec {
	var t *corev1.PodTemplateSpec
	switch o := o.(type) {
	case *corev1.Pod:
		return []*corev1.PodSpec{&o.Spec}
	case *corev1.PodTemplate:
		t = &o.Template
	case *corev1.ReplicationController:
		t = o.Spec.Template
	case *appsv1.DaemonSet:
		t = &o.Spec.Template
	case *appsv1.Deployment:
		t = &o.Spec.Template
	case *appsv1.ReplicaSet:
		t = &o.Spec.Template
	case *appsv1.StatefulSet:
		t = &o.Spec.Template
	case *batchv1.Job:
		t = &o.Spec.Template
	case *batchv1.CronJob:
		t = &o.Spec.JobTemplate.Spec.Template
	}
	if t == nil {
		return nil
	}
	return []*corev1.PodSpec{&t.Spec}
}

// containers yields the init, regular and ephemeral containers.
func containers(s *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{s.InitContainers, s.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
		for i := range s.EphemeralContainers {
			if !yield((*corev1.Container)(&s.EphemeralContainers[i].EphemeralContainerCommon)) {
				return
			}
		}
	}
}

// defaultPodSpec fills the defaults that pods and templates share.
func defaultPodSpec(s *corev1.PodSpec, v Version) {
	fill(&s.DNSPolicy, corev1.DNSClusterFirst)
	fill(&s.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&s.SchedulerName, corev1.DefaultSchedulerName)
	fillPtr(&s.SecurityContext, corev1.PodSecurityContext{})
	fillPtr(&s.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	account := cmp.Or(s.ServiceAccountName, s.DeprecatedServiceAccount)
	s.ServiceAccountName, s.DeprecatedServiceAccount = account, account
	roundUp(s.Overhead)
	if s.Resources != nil {
		roundUp(s.Resources.Limits, s.Resources.Requests)
	}
	for c := range containers(s) {
		defaultContainer(c)
	}
	for i := range s.Volumes {
		defaultVolume(&s.Volumes[i].VolumeSource, v)
	}
}

func defaultContainer(c *corev1.Container) {
	if c.ImagePullPolicy == "" {
		c.ImagePullPolicy = pullPolicy(c.Image)
	}
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(c.Resources.Limits, c.Resources.Requests)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil {
			defaultFieldRef(from.FieldRef)
			if from.FileKeyRef != nil {
				fillPtr(&from.FileKeyRef.Optional, false)
			}
		}
	}
	for _, p := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if p == nil {
			continue
		}
		fill(&p.TimeoutSeconds, 1)
		fill(&p.PeriodSeconds, 10)
		fill(&p.SuccessThreshold, 1)
		fill(&p.FailureThreshold, 3)
		defaultHTTPGet(p.HTTPGet)
		if p.GRPC != nil {
			fillPtr(&p.GRPC.Service, "")
		}
	}
	if c.Lifecycle != nil {
		for _, h := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if h != nil {
				defaultHTTPGet(h.HTTPGet)
			}
		}
	}
}

// latestImage matches a well-formed reference that is tagged "latest", or has
// neither a tag nor a digest.
var latestImage = regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?/)?` +
	`[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*(:latest(@sha256:[0-9a-f]{64})?)?$`)

func pullPolicy(image string) corev1.PullPolicy {
	name := image[strings.LastIndexByte(image, '/')+1:]
	if (!strings.Contains(name, ":") || strings.Contains(name, ":latest")) && latestImage.MatchString(image) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func defaultHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		fill(&get.Path, "/")
		fill(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func defaultFieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		fill(&ref.APIVersion, "v1")
	}
}

// roundUp rounds quantities to thousandths.
func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, q := range list {
			if !q.RoundUp(resource.Milli) {
				list[name] = q
			}
		}
	}
}

const defaultFileMode = 0o644

func defaultVolume(s *corev1.VolumeSource, v Version) {
	fill(s, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	if s.ConfigMap != nil {
		fillPtr(&s.ConfigMap.DefaultMode, defaultFileMode)
	}
	if s.Secret != nil {
		fillPtr(&s.Secret.DefaultMode, defaultFileMode)
	}
	if s.DownwardAPI != nil {
		fillPtr(&s.DownwardAPI.DefaultMode, defaultFileMode)
		defaultDownwardFiles(s.DownwardAPI.Items)
	}
	if s.Projected != nil {
		fillPtr(&s.Projected.DefaultMode, defaultFileMode)
		for _, source := range s.Projected.Sources {
			if source.DownwardAPI != nil {
				defaultDownwardFiles(source.DownwardAPI.Items)
			}
			if source.ServiceAccountToken != nil {
				fillPtr(&source.ServiceAccountToken.ExpirationSeconds, 3600)
			}
		}
	}
	if s.Ephemeral != nil && s.Ephemeral.VolumeClaimTemplate != nil {
		defaultClaimSpec(&s.Ephemeral.VolumeClaimTemplate.Spec)
	}
	if s.Image != nil && v.has(imageVolume) {
		fill(&s.Image.PullPolicy, pullPolicy(s.Image.Reference))
	}
	defaultHostPath(s.HostPath)
	defaultAzureDisk(s.AzureDisk)
	if s.ISCSI != nil {
		fill(&s.ISCSI.ISCSIInterface, "default")
	}
	if s.RBD != nil {
		defaultRBD(&s.RBD.RBDPool, &s.RBD.RadosUser, &s.RBD.Keyring)
	}
	if s.ScaleIO != nil {
		defaultScaleIO(&s.ScaleIO.StorageMode, &s.ScaleIO.FSType)
	}
}

func defaultDownwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, f := range files {
		defaultFieldRef(f.FieldRef)
	}
}

func defaultHostPath(s *corev1.HostPathVolumeSource) {
	if s != nil {
		fillPtr(&s.Type, corev1.HostPathUnset)
	}
}

func defaultAzureDisk(s *corev1.AzureDiskVolumeSource) {
	if s != nil {
		fillPtr(&s.CachingMode, corev1.AzureDataDiskCachingReadWrite)
		fillPtr(&s.FSType, "ext4")
		fillPtr(&s.Kind, corev1.AzureSharedBlobDisk)
		fillPtr(&s.ReadOnly, false)
	}
}

func defaultRBD(pool, user, keyring *string) {
	fill(pool, "rbd")
	fill(user, "admin")
	fill(keyring, "/etc/ceph/keyring")
}

func defaultScaleIO(mode, fsType *string) {
	fill(mode, "ThinProvisioned")
	fill(fsType, "xfs")
}
