package resource

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/kube"
)

// message is what every built-in kind's generated protobuf code provides.
type message interface {
	Size() int
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// shallowCopyUnstructured returns a copy of u in which top-level fields, and the fields of
// metadata, can be replaced.
func shallowCopyUnstructured(u *unstructured.Unstructured) *unstructured.Unstructured {
	out := maps.Clone(u.Object)
	if metadata, ok := out["metadata"].(map[string]any); ok {
		out["metadata"] = maps.Clone(metadata)
	}
	return &unstructured.Unstructured{Object: out}
}

func shallowCopy(o kube.Object) kube.Object {
	if u, ok := o.(*unstructured.Unstructured); ok {
		return shallowCopyUnstructured(u)
	}
	value := reflect.New(reflect.TypeOf(o).Elem())
	value.Elem().Set(reflect.ValueOf(o).Elem())
	return value.Interface().(kube.Object)
}

// WithVersion returns o at another resource version. The two share the rest.
func WithVersion(o kube.Object, resourceVersion string) kube.Object {
	o = shallowCopy(o)
	o.SetResourceVersion(resourceVersion)
	return o
}

// WithoutSpec returns o with no spec. The two share the rest.
func WithoutSpec(o kube.Object) kube.Object {
	o = shallowCopy(o)
	if u, ok := o.(*unstructured.Unstructured); ok {
		delete(u.Object, "spec")
	} else if spec := reflect.ValueOf(o).Elem().FieldByName("Spec"); spec.IsValid() {
		spec.SetZero()
	}
	return o
}

// ChangesCustomSpec tells whether o is a custom resource whose spec is not old's.
func ChangesCustomSpec(o, old kube.Object) bool {
	u, custom := o.(*unstructured.Unstructured)
	return custom && !reflect.DeepEqual(u.Object["spec"], old.(*unstructured.Unstructured).Object["spec"])
}

// CopyField gives o a deep copy of a top-level field of from, which is named as
// in Go: "Spec" or "Status". It does nothing if the kind has no such field.
func CopyField(o, from kube.Object, name string) {
	if u, ok := o.(*unstructured.Unstructured); ok {
		key := strings.ToLower(name)
		if value, ok := from.(*unstructured.Unstructured).Object[key]; ok {
			u.Object[key] = runtime.DeepCopyJSONValue(value)
		} else {
			delete(u.Object, key)
		}
		return
	}
	if field := reflect.ValueOf(o).Elem().FieldByName(name); field.IsValid() {
		holder := reflect.New(reflect.TypeOf(o).Elem())
		holder.Elem().FieldByName(name).Set(reflect.ValueOf(from).Elem().FieldByName(name))
		field.Set(reflect.ValueOf(Copy(holder.Interface().(kube.Object))).Elem().FieldByName(name))
	}
}

// persist returns o as it comes back from etcd. For a built-in kind that is a
// new object, with times in whole seconds and no empty lists or maps.
func (t *Type) persist(o kube.Object) (kube.Object, error) {
	if t.Custom != nil {
		return o, nil
	}
	data, err := o.(message).Marshal()
	if err != nil {
		return nil, err
	}
	out := t.New()
	return out, out.(message).Unmarshal(data)
}

// RoundTrip returns o as etcd holds it, and as it is after read has changed it.
// The two are one object unless read adds or drops something. Writing back what
// was read then counts as a change, as on a real server.
func (t *Type) RoundTrip(o kube.Object, read func(kube.Object)) (written, shown kube.Object, err error) {
	if shown, err = t.persist(o); err != nil {
		return nil, nil, err
	}
	if read(shown); t.Custom != nil || shown.(message).Size() == o.(message).Size() {
		return shown, shown, nil
	}
	written, err = t.persist(o)
	return written, shown, err
}

// Exceeds returns the size of o in etcd, if that is over limit, or else zero.
func Exceeds(o kube.Object, limit int) int {
	var size int
	switch o := o.(type) {
	case message:
		size = o.Size()
	case *unstructured.Unstructured:
		if sizeBound(o.Object) > limit {
			data, _ := json.Marshal(o.Object) // decoded JSON always encodes
			size = len(data)
		}
	}
	if size > limit {
		return size
	}
	return 0
}

// sizeBound is an upper bound on the length of a value's JSON that costs far
// less than encoding it.
func sizeBound(value any) int {
	const escaped, scalar = len(`\u0000`), 32
	size := scalar
	switch value := value.(type) {
	case string:
		size += escaped * len(value)
	case []any:
		for _, item := range value {
			size += sizeBound(item)
		}
	case map[string]any:
		for key, item := range value {
			size += escaped*len(key) + sizeBound(item)
		}
	}
	return size
}

// Unchanged tells whether writing o over old would be a no-op. The times in
// managedFields alone are no change.
func Unchanged(o, old kube.Object) bool {
	if u, ok := o.(*unstructured.Unstructured); ok {
		a, b := shallowCopyUnstructured(u), shallowCopyUnstructured(old.(*unstructured.Unstructured))
		a.SetManagedFields(nil)
		b.SetManagedFields(nil)
		return reflect.DeepEqual(a.Object["metadata"], b.Object["metadata"]) &&
			crd.SameBeyondMetadata(a.Object, b.Object) && sameOwners(o, old)
	}
	if !sameOwners(o, old) {
		return false
	}
	o = WithVersion(o, old.GetResourceVersion())
	o.SetManagedFields(old.GetManagedFields())
	if o.(message).Size() != old.(message).Size() {
		return false
	}
	a, errA := o.(message).Marshal()
	b, errB := old.(message).Marshal()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

func sameOwners(o, old kube.Object) bool {
	return slices.EqualFunc(o.GetManagedFields(), old.GetManagedFields(), func(a, b metav1.ManagedFieldsEntry) bool {
		a.Time, b.Time = nil, nil
		return reflect.DeepEqual(a, b)
	})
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
