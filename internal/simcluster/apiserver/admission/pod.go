package admission

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

const (
	tokenVolumePrefix = "kube-api-access-"
	tokenMountPath    = "/var/run/secrets/kubernetes.io/serviceaccount"
	tokenLifetime     = int64(3607)

	nodeFailureTolerationSeconds = int64(300)
)

func (p Plugins) setServiceAccount(pod *corev1.Pod) error {
	if _, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror {
		return nil
	}
	name := cmp.Or(pod.Spec.ServiceAccountName, "default")
	pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = name, name
	account, ok := p.Cluster.Get(kube.Key{GroupKind: schema.GroupKind{Kind: "ServiceAccount"}, Namespace: pod.Namespace, Name: name}).(*corev1.ServiceAccount)
	if !ok {
		return fmt.Errorf("error looking up service account %s/%s: serviceaccount %[2]q not found", pod.Namespace, name)
	}
	if ptr.Deref(cmp.Or(pod.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken), true) {
		p.mountToken(&pod.Spec)
	}
	if len(pod.Spec.ImagePullSecrets) == 0 {
		pod.Spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
	}
	return nil
}

func (p Plugins) mountToken(spec *corev1.PodSpec) {
	var volume string
	if i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, tokenVolumePrefix) }); i >= 0 {
		volume = spec.Volumes[i].Name
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenMountPath }) {
				continue
			}
			if volume == "" {
				volume = tokenVolumePrefix + p.Suffix()
				spec.Volumes = append(spec.Volumes, tokenVolume(volume))
			}
			c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: volume, ReadOnly: true, MountPath: tokenMountPath})
		}
	}
}

func tokenVolume(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		DefaultMode: new(corev1.ProjectedVolumeSourceDefaultMode),
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(tokenLifetime)}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: kube.RootCA},
				Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
				Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
			}}}},
		},
	}}}
}

func tolerateNodeFailures(pod *corev1.Pod) {
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		tolerated := slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		})
		if !tolerated {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
				Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(nodeFailureTolerationSeconds),
			})
		}
	}
}

var priorityClassKind = schema.GroupKind{Group: schedulingv1.GroupName, Kind: "PriorityClass"}

// systemPriorities are the classes that every real cluster has.
var systemPriorities = map[string]int32{"system-cluster-critical": 2000000000, "system-node-critical": 2000001000}

func (p Plugins) setPriority(pod *corev1.Pod) error {
	class, err := p.priorityClass(pod.Spec.PriorityClassName)
	if err != nil {
		return err
	}
	policy := ptr.Deref(class.PreemptionPolicy, corev1.PreemptLowerPriority)
	if given := ptr.Deref(pod.Spec.Priority, class.Value); given != class.Value {
		return fmt.Errorf("the integer value of priority (%d) must not be provided in pod spec; priority admission controller computed %d from the given PriorityClass name", given, class.Value)
	}
	if given := ptr.Deref(pod.Spec.PreemptionPolicy, policy); given != policy {
		return fmt.Errorf("the string value of PreemptionPolicy (%s) must not be provided in pod spec; priority admission controller computed %s from the given PriorityClass name", given, policy)
	}
	pod.Spec.PriorityClassName, pod.Spec.Priority, pod.Spec.PreemptionPolicy = class.Name, new(class.Value), &policy
	return nil
}

// priorityClass returns the named class; for "", the lowest global default, or
// a nameless class of value zero.
func (p Plugins) priorityClass(name string) (*schedulingv1.PriorityClass, error) {
	found := &schedulingv1.PriorityClass{}
	if value, ok := systemPriorities[name]; ok {
		found.Name, found.Value = name, value
		return found, nil
	}
	for _, o := range p.Cluster.List(priorityClassKind, "") {
		class := o.(*schedulingv1.PriorityClass)
		if class.Name == name || name == "" && class.GlobalDefault && (found.Name == "" || class.Value < found.Value) {
			found = class
		}
	}
	if name != "" && found.Name == "" {
		return nil, fmt.Errorf("no PriorityClass with name %s was found", name)
	}
	return found, nil
}

// keepPriority lets a client send back a pod without the fields that it never set.
func keepPriority(pod, old *corev1.Pod) {
	pod.Spec.Priority = cmp.Or(pod.Spec.Priority, old.Spec.Priority)
	pod.Spec.PreemptionPolicy = cmp.Or(pod.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
}

// runtimeClass returns a copy of the pod's class, which is empty if it names none.
func (p Plugins) runtimeClass(pod *corev1.Pod) (*nodev1.RuntimeClass, error) {
	name := pod.Spec.RuntimeClassName
	if name == nil {
		return &nodev1.RuntimeClass{}, nil
	}
	stored, ok := p.Cluster.Get(kube.Key{GroupKind: schema.GroupKind{Group: nodev1.GroupName, Kind: "RuntimeClass"}, Name: *name}).(*nodev1.RuntimeClass)
	if !ok {
		return nil, fmt.Errorf("pod rejected: RuntimeClass %q not found", *name)
	}
	return stored.DeepCopy(), nil
}

// ValidateCreate judges a new object that is otherwise valid.
func (p Plugins) ValidateCreate(gr schema.GroupResource, o kube.Object) error {
	pod, ok := o.(*corev1.Pod)
	if !ok || pod.Spec.Overhead == nil {
		return nil
	}
	if class, err := p.runtimeClass(pod); err != nil || class.Overhead == nil || !equality.Semantic.DeepEqual(pod.Spec.Overhead, class.Overhead.PodFixed) {
		return apierrors.NewForbidden(gr, pod.Name, errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"))
	}
	return nil
}

func (p Plugins) applyRuntimeClass(pod *corev1.Pod) error {
	class, err := p.runtimeClass(pod)
	if err != nil {
		return err
	}
	if class.Overhead != nil && pod.Spec.Overhead == nil {
		pod.Spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling == nil {
		return nil
	}
	if labels.Conflicts(pod.Spec.NodeSelector, class.Scheduling.NodeSelector) {
		return errors.New("conflict: runtimeClass.scheduling.nodeSelector and pod.spec.nodeSelector differ on a key")
	}
	pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, class.Scheduling.NodeSelector)
	for _, wanted := range class.Scheduling.Tolerations {
		if !slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&wanted) }) {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, wanted)
		}
	}
	return nil
}
