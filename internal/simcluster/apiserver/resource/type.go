// Package resource describes what an API server serves. A Type is one kind at
// one version, built in or custom, and hides that difference from its callers.
package resource

import (
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Scheme has the Go types of the built-in kinds. It is not client-go's own,
// to which an operator in the same process may add.
var Scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	utilruntime.Must(apiextensionsv1.AddToScheme(s))
	utilruntime.Must(metav1.AddMetaToScheme(s))
	return s
}()

// Type is one kind at one version. It is immutable.
type Type struct {
	kinds.Kind
	// Custom is nil for a built-in kind.
	Custom *crd.Version
	// Storage is the type as which objects are written, most often this one.
	Storage *Type
	// Equivalents are all the types that show the same objects, this one too.
	Equivalents []*Type

	goType        reflect.Type
	computedVerbs []string
}

// Builtin returns a type that stands alone, for a kind in Scheme.
func Builtin(k kinds.Kind) *Type {
	t := &Type{Kind: k, goType: Scheme.AllKnownTypes()[k.GroupVersionKind]}
	t.Storage, t.Equivalents = t, []*Type{t}
	return t
}

// GVK returns the group, version and kind.
func (t *Type) GVK() schema.GroupVersionKind { return t.GroupVersionKind }

// GVR returns the group, version and resource.
func (t *Type) GVR() schema.GroupVersionResource { return t.GroupVersion().WithResource(t.Resource) }

// GroupResource returns the name by which errors speak of t.
func (t *Type) GroupResource() schema.GroupResource { return t.GVR().GroupResource() }

// Key returns where an object of this type is stored.
func (t *Type) Key(namespace, name string) kube.Key {
	if !t.Namespaced {
		namespace = ""
	}
	return kube.Key{GroupKind: t.Storage.GroupKind(), Namespace: namespace, Name: name}
}

// Served is false for a version that a definition has switched off.
func (t *Type) Served() bool { return t.Custom == nil || t.Custom.Served }

// Singular returns the singular of the resource's name.
func (t *Type) Singular() string {
	if t.Custom != nil {
		return t.Custom.Definition.Spec.Names.Singular
	}
	return strings.ToLower(t.GVK().Kind)
}

// ListKind returns the kind of a list of these objects.
func (t *Type) ListKind() schema.GroupVersionKind {
	if t.Custom != nil {
		return t.GroupVersion().WithKind(t.Custom.Definition.Spec.Names.ListKind)
	}
	return t.GroupVersion().WithKind(t.GVK().Kind + "List")
}

// New returns an object that has only its apiVersion and kind.
func (t *Type) New() kube.Object {
	var o kube.Object = &unstructured.Unstructured{}
	if t.Custom == nil {
		o = reflect.New(t.goType).Interface().(kube.Object)
	}
	o.GetObjectKind().SetGroupVersionKind(t.GVK())
	return o
}

// Adopt returns o in the Go type that t's objects have, with its kind set. It
// copies only if it must convert.
func (t *Type) Adopt(o runtime.Object) (kube.Object, error) {
	u, ok := o.(*unstructured.Unstructured)
	if !ok || t.Custom != nil {
		o.GetObjectKind().SetGroupVersionKind(t.GVK())
		return o.(kube.Object), nil
	}
	typed := t.New()
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, typed)
}

// Copy returns a deep copy of o.
func Copy(o kube.Object) kube.Object { return o.DeepCopyObject().(kube.Object) }
