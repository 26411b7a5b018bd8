package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// patch is a ControllerRevision's data: a strategic merge patch that restores
// a template, which `kubectl rollout undo` applies as it is.
type patch[T any] struct {
	Spec struct {
		Template T `json:"template"`
	} `json:"spec"`
}

// Encode returns a template's revision data, byte for byte as that version's
// controllers write it. Their comparing bytes is why a version can roll pods.
func Encode(template *corev1.PodTemplateSpec, v kinds.Version) ([]byte, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
	if err != nil {
		return nil, err
	}
	fields["$patch"] = "replace"
	if v.Behaviour().NullTimestamps {
		addNullTimestamps(fields)
	}
	var p patch[map[string]any]
	p.Spec.Template = fields
	return json.Marshal(p)
}

func addNullTimestamps(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addNullTimestamps(item)
		}
	case map[string]any:
		if metadata, ok := value["metadata"].(map[string]any); ok && metadata["creationTimestamp"] == nil {
			metadata["creationTimestamp"] = nil
		}
		for _, field := range value {
			addNullTimestamps(field)
		}
	}
}

// Decode returns the template in a revision, without any defaults that it lacks.
func Decode(r *appsv1.ControllerRevision) (*corev1.PodTemplateSpec, error) {
	var p patch[corev1.PodTemplateSpec]
	if err := json.Unmarshal(r.Data.Raw, &p); err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.KeyOf(r), err)
	}
	return &p.Spec.Template, nil
}

// Hash names revision data. For a StatefulSet it is the real controller's hash.
// For the other kinds that one prints Go structs, and cannot be had outside
// the version's own program.
func Hash(data []byte, collisions int32) string {
	h := fnv.New32()
	_, _ = h.Write(strconv.AppendInt(slices.Clip(data), int64(collisions), 10))
	return rand.SafeEncodeString(fmt.Sprint(h.Sum32()))
}

// NewRevision returns a revision of owner, with its hash in the given label.
func NewRevision(owner kube.Object, template *corev1.PodTemplateSpec, data []byte, number int64, hashLabel, hash string) *appsv1.ControllerRevision {
	const longestPrefix = 223
	name := owner.GetName()
	r := &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       owner.GetNamespace(),
			Name:            name[:min(len(name), longestPrefix)] + "-" + hash,
			Labels:          maps.Clone(template.Labels),
			Annotations:     maps.Clone(owner.GetAnnotations()),
			OwnerReferences: []metav1.OwnerReference{ControllerRef(owner)},
		},
		Data:     runtime.RawExtension{Raw: data},
		Revision: number,
	}
	metav1.SetMetaDataLabel(&r.ObjectMeta, hashLabel, hash)
	return r
}

// ByRevision orders revisions from the lowest number.
func ByRevision(a, b *appsv1.ControllerRevision) int {
	return cmp.Or(cmp.Compare(a.Revision, b.Revision), ByAge(a, b))
}
