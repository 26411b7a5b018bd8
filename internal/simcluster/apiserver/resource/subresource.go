package resource

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// The kinds that the server itself treats specially.
var (
	Pod       = schema.GroupKind{Kind: "Pod"}
	Namespace = schema.GroupKind{Kind: "Namespace"}
)

// The types that are sent to subresources and never stored.
var (
	Scale        = Builtin(kinds.Kind{GroupVersionKind: autoscalingv1.SchemeGroupVersion.WithKind("Scale")})
	Binding      = Builtin(kinds.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Binding")})
	Eviction     = Builtin(kinds.Kind{GroupVersionKind: policyv1.SchemeGroupVersion.WithKind("Eviction")})
	TokenRequest = Builtin(kinds.Kind{GroupVersionKind: authenticationv1.SchemeGroupVersion.WithKind("TokenRequest")})
)

// Subresource is a path below an object.
type Subresource struct {
	Name string
	// Type is what requests to it carry.
	Type  *Type
	Verbs []string
}

var (
	allVerbs       = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	namespaceVerbs = []string{"create", "delete", "get", "list", "patch", "update", "watch"}
	createOnly     = []string{"create"}
	editVerbs      = []string{"get", "patch", "update"}
)

// Verbs returns the verbs of the main resource, as discovery names them.
func (t *Type) Verbs() []string {
	switch {
	case t.Computed():
		return t.computedVerbs
	case t.GroupKind() == Namespace:
		return namespaceVerbs
	}
	return allVerbs
}

// Subresources returns those that are modelled, by name.
func (t *Type) Subresources() (subs []Subresource) {
	switch t.GroupKind() {
	case Pod:
		subs = []Subresource{{"binding", Binding, createOnly}, {"eviction", Eviction, createOnly}}
	case schema.GroupKind{Kind: "ServiceAccount"}:
		subs = []Subresource{{"token", TokenRequest, createOnly}}
	case Namespace:
		subs = []Subresource{{"finalize", t, []string{"update"}}}
	}
	if t.Scale {
		subs = append(subs, Subresource{"scale", Scale, editVerbs})
	}
	if t.Status {
		subs = append(subs, Subresource{"status", t, editVerbs})
	}
	return subs
}
