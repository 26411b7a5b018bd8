package generate

import (
	"fmt"
	"strings"

	gofuzz "github.com/google/gofuzz"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
)

// part makes up a value for one field of a pod. Each is valid in every modelled
// version of Kubernetes, and lets the pod start on any node.
type part func(*story) any

var containerParts = map[string]part{
	"args":            oneOf(tree.List{"--verbose"}, tree.List{"--port", "8080"}, tree.List{"--port", "8080", "--verbose"}),
	"command":         oneOf(tree.List{"/bin/server"}, tree.List{"/bin/sh", "-c", "exec server"}),
	"env":             listOf[corev1.EnvVar],
	"imagePullPolicy": oneOf("Always", "IfNotPresent"),
	"lifecycle":       filled[corev1.Lifecycle],
	"livenessProbe":   filled[corev1.Probe],
	"ports":           listOf[corev1.ContainerPort],
	"readinessProbe":  filled[corev1.Probe],
	"resources":       filled[corev1.ResourceRequirements],
	"securityContext": filled[corev1.SecurityContext],
	"startupProbe":    filled[corev1.Probe],
	"workingDir":      oneOf("/srv", "/tmp"),
}

var podParts = map[string]part{
	"affinity":                      filled[corev1.Affinity],
	"automountServiceAccountToken":  oneOf(false),
	"dnsConfig":                     filled[corev1.PodDNSConfig],
	"enableServiceLinks":            oneOf(false, true),
	"hostAliases":                   listOf[corev1.HostAlias],
	"imagePullSecrets":              oneOf(tree.List{tree.Map{"name": "registry"}}, tree.List{tree.Map{"name": "mirror"}}),
	"initContainers":                listOf[corev1.Container],
	"nodeSelector":                  oneOf(tree.Map{corev1.LabelOSStable: "linux"}, tree.Map{corev1.LabelArchStable: "amd64"}),
	"securityContext":               filled[corev1.PodSecurityContext],
	"shareProcessNamespace":         oneOf(true),
	"terminationGracePeriodSeconds": oneOf(int64(10), int64(60), int64(0)),
	"tolerations":                   listOf[corev1.Toleration],
	"topologySpreadConstraints":     listOf[corev1.TopologySpreadConstraint],
}

func oneOf(values ...any) part {
	return func(s *story) any { return tree.Clone(choice.Of(s.Stream, values...)) }
}

func filled[T any](s *story) any {
	var value T
	s.fuzzer.Fuzz(&value)
	return tree.From(value)
}

func listOf[T any](s *story) any { return tree.List{filled[T](s)} }

// wellKnown recognises the parts of a pod that a schema embeds, by their names
// and shapes. It returns nil for anything else.
func (s *story) wellKnown(name string, of *schema) any {
	switch lower := strings.ToLower(name); {
	case hasFields(of, "containers", "volumes"):
		return tree.Map{"containers": listOf[corev1.Container](s)}
	case hasFields(child(of, "spec"), "containers", "volumes"):
		return tree.Map{"spec": s.wellKnown("spec", child(of, "spec"))}
	case hasFields(of, "name", "image", "volumeMounts"):
		return filled[corev1.Container](s)
	case isClaimSpec(of):
		return filled[corev1.PersistentVolumeClaimSpec](s)
	case hasFields(of, "fsGroup"):
		return filled[corev1.PodSecurityContext](s)
	case hasFields(of, "name", "emptyDir"):
		return filled[corev1.Volume](s)
	case strings.HasSuffix(lower, "image"):
		return fmt.Sprint("example.com/app:", 1+s.Pick(3))
	case strings.HasSuffix(lower, "labels") || strings.HasSuffix(lower, "annotations"):
		return tree.Map{"example.com/" + s.word(): s.word()}
	case containerParts[name] != nil:
		return containerParts[name](s)
	case podParts[name] != nil:
		return podParts[name](s)
	}
	return nil
}

func isClaimSpec(of *schema) bool {
	return hasFields(of, "accessModes", "resources", "storageClassName")
}

func pick[T any](c gofuzz.Continue, values ...T) T { return values[c.Intn(len(values))] }

func maybe[T any](c gofuzz.Continue, values ...T) *T {
	if c.Intn(2) == 0 {
		return nil
	}
	return new(pick(c, values...))
}

// newFuzzer returns a filler of Kubernetes' types. Left alone, gofuzz would fill
// them with what no API server accepts.
func newFuzzer(c *choice.Stream) *gofuzz.Fuzzer {
	return gofuzz.New().RandSource(c.Source()).Funcs(
		fillContainer, fillEnvVar, fillPort, fillProbe, fillLifecycle, fillResources, fillSecurityContext,
		fillPodSecurityContext, fillAffinity, fillToleration, fillSpread, fillDNS, fillHostAlias, fillVolume, fillClaim,
	)
}

func fillContainer(v *corev1.Container, c gofuzz.Continue) {
	v.Name = pick(c, "helper", "agent", "exporter")
	v.Image = "example.com/" + v.Name + pick(c, ":1", ":latest", "")
	if c.Intn(2) == 1 {
		c.Fuzz(&v.Resources)
	}
}

func fillEnvVar(v *corev1.EnvVar, c gofuzz.Continue) {
	v.Name = pick(c, "LOG_LEVEL", "MODE", "REGION", "EXTRA")
	switch c.Intn(4) {
	case 2:
		v.ValueFrom = &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: pick(c, "metadata.name", "status.podIP")}}
	case 3:
		v.ValueFrom = &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}
	default:
		v.Value = pick(c, "debug", "info", "")
	}
}

func fillPort(v *corev1.ContainerPort, c gofuzz.Continue) {
	v.ContainerPort = pick[int32](c, 9091, 9092, 9093)
	v.Name, v.Protocol = fmt.Sprint("port-", v.ContainerPort), pick(c, "", corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func fillProbe(v *corev1.Probe, c gofuzz.Continue) {
	switch port := intstr.FromInt32(8080); c.Intn(4) {
	case 0:
		v.HTTPGet = &corev1.HTTPGetAction{Port: port, Path: pick(c, "", "/healthz")}
	case 1:
		v.TCPSocket = &corev1.TCPSocketAction{Port: port}
	case 2:
		v.Exec = &corev1.ExecAction{Command: []string{"true"}}
	default:
		v.GRPC = &corev1.GRPCAction{Port: port.IntVal, Service: maybe(c, "health")}
	}
	v.PeriodSeconds, v.FailureThreshold, v.TimeoutSeconds = pick[int32](c, 0, 5), pick[int32](c, 0, 6), pick[int32](c, 0, 2)
}

func fillLifecycle(v *corev1.Lifecycle, c gofuzz.Continue) {
	hook := pick(c, &v.PreStop, &v.PostStart)
	*hook = pick(c,
		&corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}},
		&corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromInt32(8080)}})
}

func fillResources(v *corev1.ResourceRequirements, c gofuzz.Continue) {
	list := func(cpu, memory string) corev1.ResourceList {
		return pick(c,
			corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)},
			corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)},
			corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
			nil)
	}
	v.Limits, v.Requests = list(pick(c, "1", "1500m"), pick(c, "1Gi", "2G")), list(pick(c, "100m", "250m"), pick(c, "64Mi", "128Mi"))
}

func fillSecurityContext(v *corev1.SecurityContext, c gofuzz.Continue) {
	v.RunAsUser, v.ReadOnlyRootFilesystem, v.AllowPrivilegeEscalation = maybe[int64](c, 1000, 0), maybe(c, true, false), maybe(c, false)
	v.Capabilities = maybe(c, corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
}

func fillPodSecurityContext(v *corev1.PodSecurityContext, c gofuzz.Continue) {
	v.FSGroup, v.RunAsGroup = maybe[int64](c, 1000, 2000), maybe[int64](c, 1000, 0)
	v.SeccompProfile = maybe(c, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
}

func somePods(c gofuzz.Continue) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"example.com/alpha": pick(c, "alpha", "beta")}}
}

func fillAffinity(v *corev1.Affinity, c gofuzz.Continue) {
	linux := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpIn, Values: []string{"linux"}},
	}}
	v.NodeAffinity = maybe(c,
		corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{linux}}},
		corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 10, Preference: linux}}})
	v.PodAntiAffinity = maybe(c, corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
		{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: somePods(c)}},
	}})
}

func fillToleration(v *corev1.Toleration, c gofuzz.Continue) {
	v.Key, v.Operator = pick(c, "example.com/gpu", "example.com/spot"), pick(c, corev1.TolerationOpExists, "")
	v.Effect = pick(c, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
	if v.Effect == corev1.TaintEffectNoExecute {
		v.TolerationSeconds = maybe[int64](c, 60)
	}
}

func fillSpread(v *corev1.TopologySpreadConstraint, c gofuzz.Continue) {
	v.MaxSkew, v.TopologyKey = pick[int32](c, 1, 2), pick(c, corev1.LabelTopologyZone, corev1.LabelHostname)
	v.WhenUnsatisfiable, v.LabelSelector = corev1.ScheduleAnyway, somePods(c)
}

func fillDNS(v *corev1.PodDNSConfig, c gofuzz.Continue) {
	v.Options = []corev1.PodDNSConfigOption{{Name: "ndots", Value: maybe(c, "1", "2")}}
}

func fillHostAlias(v *corev1.HostAlias, c gofuzz.Continue) {
	v.IP, v.Hostnames = pick(c, "192.0.2.200", "192.0.2.201"), []string{"db.example.com"}
}

func fillVolume(v *corev1.Volume, c gofuzz.Continue) {
	labels := []corev1.DownwardAPIVolumeFile{{Path: "labels", FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels"}}}
	token := &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: maybe[int64](c, 7200)}
	v.Name = pick(c, "cache", "work", "extra")
	v.VolumeSource = pick(c,
		corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
		corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: maybe(c, resource.MustParse("1Gi"))}},
		corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{Items: labels}},
		corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}}})
}

func fillClaim(v *corev1.PersistentVolumeClaimSpec, c gofuzz.Continue) {
	v.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	v.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(pick(c, "1Gi", "2Gi"))}
}
