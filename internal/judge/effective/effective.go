// Package effective works out what a pod really runs: its spec, labels and
// annotations, and the contents of the ConfigMaps and Secrets that it uses.
package effective

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
)

const (
	labelsPath      = ".metadata.labels"
	annotationsPath = ".metadata.annotations"
	tokenVolume     = "kube-api-access-"
)

// Pod is an effective pod.
type Pod struct {
	Object *corev1.Pod
	Fields fieldpath.Fields
	// Config says where the fields that are ConfigMap or Secret contents are from.
	Config map[string]Use
	// Claims has the size that each claim asks for, by the name of the volume.
	Claims map[string]resource.Quantity
	// Workload is what makes the pod and others like it, if that is known.
	Workload kube.Key
	// Follower is set if another pod owns this one.
	Follower bool
}

// Of returns the effective pod. get finds a ConfigMap, a Secret or a claim, or returns nil.
func Of(pod *corev1.Pod, get func(kube.Key) kube.Object) *Pod {
	p := &Pod{Object: pod, Fields: fieldpath.Fields{}, Config: map[string]Use{}, Claims: map[string]resource.Quantity{}}
	// Where a pod runs, and the name of its token, are not decided by inputs.
	spec := pod.Spec.DeepCopy()
	spec.NodeName = ""
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, tokenVolume) })
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = slices.DeleteFunc(containers[i].VolumeMounts, func(m corev1.VolumeMount) bool {
				return strings.HasPrefix(m.Name, tokenVolume)
			})
			respell(containers[i].Resources.Limits, containers[i].Resources.Requests)
		}
	}
	respell(spec.Overhead)
	if spec.Resources != nil {
		respell(spec.Resources.Limits, spec.Resources.Requests)
	}
	for _, v := range spec.Volumes {
		if v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil {
			*v.EmptyDir.SizeLimit = shortest(*v.EmptyDir.SizeLimit)
		}
		if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			respell(v.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests)
		}
	}
	p.Fields.Add(".spec", fieldpath.Content(&corev1.Pod{Spec: *spec})["spec"])
	for name, value := range pod.Labels {
		p.Fields[fieldpath.Child(labelsPath, name)] = value
	}
	// A DaemonSet counts its edits here, so it tells of the past and not of the inputs.
	delete(p.Fields, fieldpath.Child(labelsPath, "pod-template-generation"))
	// From Kubernetes 1.35, these say where it runs.
	delete(p.Fields, fieldpath.Child(labelsPath, corev1.LabelTopologyZone))
	delete(p.Fields, fieldpath.Child(labelsPath, corev1.LabelTopologyRegion))
	for name, value := range pod.Annotations {
		p.Fields[fieldpath.Child(annotationsPath, name)] = value
	}
	for _, use := range Uses(pod.Namespace, spec) {
		p.addContents(use, get(use.Source))
	}
	for volume, key := range ClaimKeys(pod) {
		if claim, ok := get(key).(*corev1.PersistentVolumeClaim); ok {
			p.Claims[volume] = *claim.Spec.Resources.Requests.Storage()
		}
	}
	return p
}

// respell gives equal amounts one spelling, where the API server keeps 1Gi and
// 1073741824 as they were written.
func respell(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, amount := range list {
			list[name] = shortest(amount)
		}
	}
}

func shortest(amount resource.Quantity) resource.Quantity {
	decimal := resource.NewDecimalQuantity(*amount.AsDec(), resource.DecimalSI)
	if binary := resource.NewDecimalQuantity(*amount.AsDec(), resource.BinarySI); len(binary.String()) < len(decimal.String()) {
		return *binary
	}
	return *decimal
}

// IsMetadata tells whether a path is that of a label or an annotation.
func IsMetadata(path string) bool { return fieldpath.Under(path, ".metadata") }

// MetadataKey returns the key of the label or annotation at a path.
func MetadataKey(path string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimPrefix(path, labelsPath), annotationsPath), ".[]")
}

var (
	digestName = regexp.MustCompile(`(?i)(hash|checksum|digest|revision|generation|fingerprint|sha\d+)[^/]*$`)
	// Hexadecimal, or the alphabet that Kubernetes encodes hashes in.
	digestValue = regexp.MustCompile(`^([0-9a-f]{8,}|[bcdfghjklmnpqrstvwxz2456789]{8,10})$`)
)

// LooksLikeDigest tells whether a field is a label or annotation that seems to
// stand for a revision, rather than to tell the pod anything.
func LooksLikeDigest(path, value string) bool {
	if !IsMetadata(path) {
		return false
	}
	return digestName.MatchString(path) || digestValue.MatchString(value)
}

// Distance says how unlike two pods are. Their workloads weigh most, and then their
// labels, since those tell one role from another.
func Distance(a, b *Pod) (distance int) {
	const workloadWeight, labelWeight = 1000, 20
	if a.Workload != b.Workload {
		distance = workloadWeight
	}
	for _, c := range fieldpath.Diff(a.Fields, b.Fields) {
		distance++
		if fieldpath.Under(c.Path, labelsPath) && c.Old.Set && c.New.Set && !LooksLikeDigest(c.Path, c.Old.Text) {
			distance += labelWeight
		}
	}
	return distance
}

// Nearest returns the first of the candidates with the least distance, or the
// zero value if there are none.
func Nearest[T any](candidates []T, distance func(T) int) (nearest T) {
	if len(candidates) == 1 {
		return candidates[0]
	}
	least := -1
	for _, c := range candidates {
		if d := distance(c); least < 0 || d < least {
			nearest, least = c, d
		}
	}
	return nearest
}
