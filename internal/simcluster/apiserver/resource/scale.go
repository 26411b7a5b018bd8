package resource

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
)

// scalable returns the fields of a built-in object that its Scale shows.
func scalable(o kube.Object) (wanted **int32, actual int32, selector *metav1.LabelSelector) {
	switch o := o.(type) {
	case *appsv1.Deployment:
		return &o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector
	case *appsv1.ReplicaSet:
		return &o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector
	case *appsv1.StatefulSet:
		return &o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector
	case *corev1.ReplicationController:
		return &o.Spec.Replicas, o.Status.Replicas, metav1.SetAsLabelSelector(o.Spec.Selector)
	}
	panic(fmt.Sprintf("%T is said to have a scale subresource, but its fields are not known", o))
}

// ScaleOf returns the scale subresource of an object.
func (t *Type) ScaleOf(o kube.Object) (*autoscalingv1.Scale, error) {
	scale := Scale.New().(*autoscalingv1.Scale)
	scale.ObjectMeta = metav1.ObjectMeta{
		Name: o.GetName(), Namespace: o.GetNamespace(), UID: o.GetUID(),
		ResourceVersion: o.GetResourceVersion(), CreationTimestamp: o.GetCreationTimestamp(),
	}
	if t.Custom == nil {
		wanted, actual, labels := scalable(o)
		selector, err := metav1.LabelSelectorAsSelector(labels)
		if err != nil {
			return nil, err
		}
		scale.Spec.Replicas, scale.Status = ptr.Deref(*wanted, 0), autoscalingv1.ScaleStatus{Replicas: actual, Selector: selector.String()}
		return scale, nil
	}
	// Validation has checked these fields' types, and absent ones read as zero.
	paths, object := t.Custom.Scale(), o.(*unstructured.Unstructured).Object
	wanted, _, _ := unstructured.NestedInt64(object, crd.SplitPath(paths.SpecReplicasPath)...)
	actual, _, _ := unstructured.NestedInt64(object, crd.SplitPath(paths.StatusReplicasPath)...)
	scale.Spec.Replicas, scale.Status.Replicas = int32(wanted), int32(actual)
	if paths.LabelSelectorPath != nil {
		scale.Status.Selector, _, _ = unstructured.NestedString(object, crd.SplitPath(*paths.LabelSelectorPath)...)
	}
	return scale, nil
}

// SetReplicas sets the field that the scale subresource writes to.
func (t *Type) SetReplicas(o kube.Object, replicas int32) error {
	if t.Custom != nil {
		return unstructured.SetNestedField(o.(*unstructured.Unstructured).Object, int64(replicas), crd.SplitPath(t.Custom.Scale().SpecReplicasPath)...)
	}
	wanted, _, _ := scalable(o)
	*wanted = &replicas
	return nil
}

// ScaleOwners carries the ownership of the replica count between an object and
// its Scale.
func (t *Type) ScaleOwners(o kube.Object) *managedfields.ScaleHandler {
	paths := managedfields.ResourcePathMappings{}
	for _, version := range t.Equivalents {
		var path fieldpath.Path
		if version.Scale {
			names := []string{"spec", "replicas"}
			if version.Custom != nil {
				names = crd.SplitPath(version.Custom.Scale().SpecReplicasPath)
			}
			for _, name := range names {
				path = append(path, fieldpath.PathElement{FieldName: &name})
			}
		}
		paths[version.GroupVersion().String()] = path
	}
	return managedfields.NewScaleHandler(o.GetManagedFields(), t.GroupVersion(), paths)
}
