package webhook

import (
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// The kinds that register admission webhooks.
var (
	MutatingKind   = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingWebhookConfiguration"}
	ValidatingKind = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingWebhookConfiguration"}
)

// Request is a write that awaits admission.
type Request struct {
	Operation admissionv1.Operation
	// Resource is what the path names, and Type is the type of the objects.
	// They differ for a subresource such as scale.
	Resource, Type  *resource.Type
	Subresource     string
	Namespace, Name string
	// Object is nil for a delete, and Old for a create. Mutation replaces Object.
	Object, Old kube.Object
	Options     runtime.Object
	DryRun      bool
	User        authenticationv1.UserInfo
	// NamespaceLabels are those of the namespace that holds the object.
	NamespaceLabels map[string]string

	// Convert returns an object as an equivalent type.
	Convert func(kube.Object, *resource.Type) (kube.Object, error)
	// Default fills the defaults of an object that a webhook has patched.
	Default func(*resource.Type, kube.Object)
	// Warn passes a warning to the client.
	Warn func(string)
}

// hook is one webhook. A validating one has no reinvocation policy.
type hook struct {
	registration.MutatingWebhook
	namespaces, objects labels.Selector
}

// Chain is the admission webhooks of a cluster at one moment, in the order in
// which they are called. It is immutable.
type Chain struct {
	caller               Caller
	mutating, validating []hook
}

// NewChain takes the stored configurations of each kind, sorted by name.
func NewChain(caller Caller, mutating, validating []kube.Object) *Chain {
	c := &Chain{caller: caller}
	for _, o := range mutating {
		for _, w := range o.(*registration.MutatingWebhookConfiguration).Webhooks {
			c.mutating = append(c.mutating, newHook(w))
		}
	}
	for _, o := range validating {
		for _, w := range o.(*registration.ValidatingWebhookConfiguration).Webhooks {
			c.validating = append(c.validating, newHook(registration.MutatingWebhook{
				Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy, MatchPolicy: w.MatchPolicy,
				NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, TimeoutSeconds: w.TimeoutSeconds,
				AdmissionReviewVersions: w.AdmissionReviewVersions, MatchConditions: w.MatchConditions,
			}))
		}
	}
	return c
}

func newHook(w registration.MutatingWebhook) hook {
	selector := func(s *metav1.LabelSelector) labels.Selector {
		if s == nil {
			return labels.Everything()
		}
		parsed, err := metav1.LabelSelectorAsSelector(s)
		if err != nil {
			return labels.Nothing()
		}
		return parsed
	}
	return hook{w, selector(w.NamespaceSelector), selector(w.ObjectSelector)}
}

func (h *hook) timeout() time.Duration {
	return time.Duration(ptr.Deref(h.TimeoutSeconds, 10)) * time.Second
}

func (h *hook) failsOpen() bool {
	return ptr.Deref(h.FailurePolicy, registration.Fail) == registration.Ignore
}

func (h *hook) reinvoked() bool {
	return ptr.Deref(h.ReinvocationPolicy, "") == registration.IfNeededReinvocationPolicy
}

// match returns the version of the resource in which h wants to see a request,
// or nil if it does not want to.
func (h *hook) match(r *Request) *resource.Type {
	// No webhook may stand in the way of its own removal.
	if r.Resource.Group == registration.GroupName {
		return nil
	}
	matched := h.matchRules(r)
	if matched == nil || !h.matchNamespace(r) {
		return nil
	}
	for _, o := range []kube.Object{r.Object, r.Old} {
		if o != nil && h.objects.Matches(labels.Set(o.GetLabels())) {
			return matched
		}
	}
	return nil
}

func (h *hook) matchRules(r *Request) *resource.Type {
	for _, rule := range h.Rules {
		if matchRule(rule, r, r.Resource) {
			return r.Resource
		}
	}
	if ptr.Deref(h.MatchPolicy, registration.Equivalent) == registration.Exact {
		return nil
	}
	for _, rule := range h.Rules {
		for _, t := range r.Resource.Equivalents {
			if matchRule(rule, r, t) {
				return t
			}
		}
	}
	return nil
}

func (h *hook) matchNamespace(r *Request) bool {
	switch {
	case r.Resource.Namespaced:
		return h.namespaces.Matches(labels.Set(r.NamespaceLabels))
	case r.Resource.GroupKind() != resource.Namespace:
		return true
	case r.Object != nil:
		return h.namespaces.Matches(labels.Set(r.Object.GetLabels()))
	}
	return h.namespaces.Matches(labels.Set(r.Old.GetLabels()))
}

func matchRule(rule registration.RuleWithOperations, r *Request, t *resource.Type) bool {
	scope := registration.ClusterScope
	if t.Namespaced {
		scope = registration.NamespacedScope
	}
	return covers(scope, ptr.Deref(rule.Scope, "*")) &&
		covers(registration.OperationType(r.Operation), rule.Operations...) &&
		covers(t.Group, rule.APIGroups...) && covers(t.Version, rule.APIVersions...) &&
		slices.ContainsFunc(rule.Resources, func(pattern string) bool {
			name, sub, _ := strings.Cut(pattern, "/")
			return covers(t.Resource, name) && covers(r.Subresource, sub)
		})
}

func covers[T ~string](value T, patterns ...T) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

// Within tells whether r falls under the resource rules and the selectors of an
// admission policy or its binding. It errs towards yes, ignoring exclusions.
func (r *Request) Within(m *registration.MatchResources) bool {
	w := registration.MutatingWebhook{MatchPolicy: m.MatchPolicy, NamespaceSelector: m.NamespaceSelector, ObjectSelector: m.ObjectSelector}
	for _, rule := range m.ResourceRules {
		if len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.Name) {
			w.Rules = append(w.Rules, rule.RuleWithOperations)
		}
	}
	if all := []string{"*"}; len(m.ResourceRules) == 0 {
		w.Rules = []registration.RuleWithOperations{{
			Operations: []registration.OperationType{registration.OperationAll},
			Rule:       registration.Rule{APIGroups: all, APIVersions: all, Resources: []string{"*/*"}},
		}}
	}
	return new(newHook(w)).match(r) != nil
}
