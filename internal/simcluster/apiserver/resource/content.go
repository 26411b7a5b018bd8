package resource

import (
	"maps"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

func shallowCopyUnstructured(u *unstructured.Unstructured) *unstructured.Unstructured {
	out := maps.Clone(u.Object)
	if metadata, ok := out["metadata"].(map[string]any); ok {
		out["metadata"] = maps.Clone(metadata)
	}
	return &unstructured.Unstructured{Object: out}
}

func withoutOwners(u *unstructured.Unstructured) *unstructured.Unstructured {
	u = shallowCopyUnstructured(u)
	u.SetManagedFields(nil)
	return u
}

// ShallowCopy returns a copy of o in which top-level fields, and the fields of
// metadata, can be replaced.
func ShallowCopy(o kube.Object) kube.Object {
	if u, ok := o.(*unstructured.Unstructured); ok {
		return shallowCopyUnstructured(u)
	}
	value := reflect.New(reflect.TypeOf(o).Elem())
	value.Elem().Set(reflect.ValueOf(o).Elem())
	return value.Interface().(kube.Object)
}

// WithVersion returns o at another resource version. The two share the rest.
func WithVersion(o kube.Object, resourceVersion string) kube.Object {
	o = ShallowCopy(o)
	o.SetResourceVersion(resourceVersion)
	return o
}

// WithoutSpec returns o with no spec. The two share the rest.
func WithoutSpec(o kube.Object) kube.Object {
	o = ShallowCopy(o)
	ShareField(o, nil, "Spec")
	return o
}

// SameSpec tells whether two objects of one type have the very same spec, or none.
func SameSpec(a, b kube.Object) bool {
	if u, ok := a.(*unstructured.Unstructured); ok {
		return tree.Equal(u.Object["spec"], b.(*unstructured.Unstructured).Object["spec"])
	}
	spec := fieldOf(a, "Spec")
	if !spec.IsValid() {
		return true
	}
	return reflect.DeepEqual(spec.Addr().Interface(), fieldOf(b, "Spec").Addr().Interface())
}

func fieldOf(o kube.Object, name string) reflect.Value {
	value := reflect.ValueOf(o).Elem()
	if i, ok := layoutOf(value.Type()).byGoName[name]; ok {
		return value.Field(i)
	}
	return reflect.Value{}
}

// ShareField gives o a top-level field of from, which is named as in Go: "Spec" or
// "Status". With a nil from it clears the field. The kind need not have it.
func ShareField(o, from kube.Object, name string) {
	if u, ok := o.(*unstructured.Unstructured); ok {
		key := strings.ToLower(name)
		delete(u.Object, key)
		if from, ok := from.(*unstructured.Unstructured); ok {
			if value, has := from.Object[key]; has {
				u.Object[key] = value
			}
		}
	} else if field := fieldOf(o, name); field.IsValid() && from == nil {
		field.SetZero()
	} else if field.IsValid() {
		field.Set(fieldOf(from, name))
	}
}

// CopyStatus gives o a deep copy of the status of from.
func (t *Type) CopyStatus(o, from kube.Object) {
	holder := t.New()
	ShareField(holder, from, "Status")
	ShareField(o, Copy(holder), "Status")
}

// Metadata returns o's metadata without managedFields, in a form that is cheap
// to read more than once. It must not be modified.
func Metadata(o kube.Object) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{
		Name: o.GetName(), GenerateName: o.GetGenerateName(), Namespace: o.GetNamespace(),
		UID: o.GetUID(), ResourceVersion: o.GetResourceVersion(), Generation: o.GetGeneration(),
		CreationTimestamp: o.GetCreationTimestamp(), DeletionTimestamp: o.GetDeletionTimestamp(),
		DeletionGracePeriodSeconds: o.GetDeletionGracePeriodSeconds(),
		Labels:                     o.GetLabels(), Annotations: o.GetAnnotations(),
		OwnerReferences: o.GetOwnerReferences(), Finalizers: o.GetFinalizers(),
	}
}

// CopyManagedFields gives o the managedFields of from, which has its type.
func CopyManagedFields(o, from kube.Object) {
	if u, ok := from.(*unstructured.Unstructured); ok {
		// The accessors would convert every field set to a struct and back.
		if entries, found, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields"); found {
			if metadata, ok := o.(*unstructured.Unstructured).Object["metadata"].(map[string]any); ok {
				metadata["managedFields"] = entries
				return
			}
		}
	}
	o.SetManagedFields(from.GetManagedFields())
}
