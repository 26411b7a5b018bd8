// Package kube holds the words that every part of rollcheck shares: an object,
// its key, a write to it, and direct access to the simulated API server.
package kube

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object: its k8s.io/api type for a built-in kind, and
// *unstructured.Unstructured otherwise. A stored object has its apiVersion and
// kind set, is shared, and is never modified.
type Object interface {
	metav1.Object
	runtime.Object
}

// Key names an object. Namespace is empty for a cluster-scoped kind.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// KeyOf returns the key of an object whose kind is set.
func KeyOf(o Object) Key {
	return Key{o.GetObjectKind().GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName()}
}

// String gives "Pod default/web-0", or "Node a" for a cluster-scoped kind.
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Compare orders keys by group, kind, namespace and name.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Group, o.Group), cmp.Compare(k.Kind, o.Kind),
		cmp.Compare(k.Namespace, o.Namespace), cmp.Compare(k.Name, o.Name))
}

// DefinitionIn returns what an object says of a kind, if it is that kind's CRD.
func DefinitionIn(o Object, kind schema.GroupVersionKind) *apiextensionsv1.CustomResourceDefinitionVersion {
	crd, ok := o.(*apiextensionsv1.CustomResourceDefinition)
	if !ok || crd.Spec.Group != kind.Group || crd.Spec.Names.Kind != kind.Kind {
		return nil
	}
	for i, version := range crd.Spec.Versions {
		if version.Name == kind.Version {
			return &crd.Spec.Versions[i]
		}
	}
	return nil
}

// OperatorAnnotation marks the operator's own Deployment, ReplicaSets and pods. A process runs
// in their place, so no controller is to make or run pods for them.
const OperatorAnnotation = "rollcheck.dev/operator"

// IsOperators tells whether an object has OperatorAnnotation.
func IsOperators(o Object) bool {
	if _, custom := o.(runtime.Unstructured); custom {
		return false
	}
	return o.GetAnnotations()[OperatorAnnotation] != ""
}
