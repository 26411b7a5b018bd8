package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// ReadSamples is Read for objects that are to be created. It also reads a folder's
// subfolders, and takes the objects AsWritten.
func (f Files) ReadSamples(name string) ([]*unstructured.Unstructured, error) {
	f.deep = true
	objects, err := f.Read(name)
	return AsWritten(objects), err
}

// AsWritten takes objects that kubectl get printed back to how their user wrote them. It
// changes them in place, and leaves out those that another of them owns.
func AsWritten(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	uids := sets.New[types.UID]()
	for _, o := range objects {
		uids.Insert(o.GetUID())
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool {
		return wasStored(o) && slices.ContainsFunc(o.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return uids.Has(ref.UID) })
	})
	for _, o := range objects {
		if wasStored(o) {
			unstore(o)
		}
	}
	return objects
}

func wasStored(o *unstructured.Unstructured) bool {
	return o.GetUID() != "" || o.GetResourceVersion() != "" || o.GetManagedFields() != nil
}

func unstore(o *unstructured.Unstructured) {
	remove := func(path ...string) { tree.Remove(o.Object, path) }
	remove("status")
	maps.DeleteFunc(tree.As[tree.Map](o.Object, "metadata"), func(field string, _ any) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, field)
	})
	remove("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	switch o.GroupVersionKind().GroupKind().String() {
	case "Service":
		if tree.Get(o.Object, "spec", "clusterIP") != corev1.ClusterIPNone {
			remove("spec", "clusterIP")
			remove("spec", "clusterIPs")
		}
	case "PersistentVolumeClaim":
		// These annotations say that it is bound, and to a volume that was made for it.
		if o.GetAnnotations()["pv.kubernetes.io/bound-by-controller"] != "" {
			remove("spec", "volumeName")
		}
		for _, name := range []string{"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller", "volume.kubernetes.io/selected-node"} {
			remove("metadata", "annotations", name)
		}
	case "Pod":
		remove("spec", "nodeName")
	case "Job.batch":
		if tree.Get(o.Object, "spec", "manualSelector") != true {
			remove("spec", "selector")
			for _, label := range []string{batchv1.ControllerUidLabel, "controller-uid"} {
				remove("metadata", "labels", label)
				remove("spec", "template", "metadata", "labels", label)
			}
		}
	}
}

// CheckSecret finds the mistakes for which a decoder would quote a Secret's value.
func CheckSecret(secret tree.Map) error {
	for _, field := range []string{"data", "stringData"} {
		entries, isMap := secret[field].(tree.Map)
		if !isMap && secret[field] != nil {
			return errors.New(field + " must be keys with their values")
		}
		for _, key := range tree.Keys(entries) {
			if _, isText := entries[key].(string); !isText && entries[key] != nil {
				return fmt.Errorf("%s.%s must be text; put its value in quotes", field, key)
			}
		}
	}
	return nil
}
