package resource

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// computedTypes returns the resources that a server answers for and never stores.
func computedTypes() (types []*Type) {
	for _, row := range []struct {
		apiVersion, kind, resource string
		namespaced                 bool
		verbs                      []string
	}{
		{"v1", "Binding", "bindings", true, createOnly},
		{"v1", "ComponentStatus", "componentstatuses", false, []string{"get", "list"}},
		{"authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews", false, createOnly},
		{"authentication.k8s.io/v1", "TokenReview", "tokenreviews", false, createOnly},
		{"authorization.k8s.io/v1", "LocalSubjectAccessReview", "localsubjectaccessreviews", true, createOnly},
		{"authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews", false, createOnly},
		{"authorization.k8s.io/v1", "SelfSubjectRulesReview", "selfsubjectrulesreviews", false, createOnly},
		{"authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", false, createOnly},
	} {
		t := Builtin(kinds.Kind{GroupVersionKind: schema.FromAPIVersionAndKind(row.apiVersion, row.kind), Resource: row.resource, Namespaced: row.namespaced})
		t.computedVerbs = row.verbs
		types = append(types, t)
	}
	return types
}

// Computed tells whether t's objects are answers, such as a TokenReview, and
// not things that are stored.
func (t *Type) Computed() bool { return t.computedVerbs != nil }
