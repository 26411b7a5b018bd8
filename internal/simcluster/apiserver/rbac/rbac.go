// Package rbac decides what a user may do, by the roles and bindings of a cluster.
package rbac

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

var (
	roleKind               = schema.GroupKind{Group: rbacv1.GroupName, Kind: "Role"}
	clusterRoleKind        = schema.GroupKind{Group: rbacv1.GroupName, Kind: "ClusterRole"}
	roleBindingKind        = schema.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"}
	clusterRoleBindingKind = schema.GroupKind{Group: rbacv1.GroupName, Kind: "ClusterRoleBinding"}
)

// Request is what a user asks to do.
type Request = authorizer.AttributesRecord

// Store has a cluster's objects.
type Store interface {
	// List takes an empty namespace for all.
	List(kind schema.GroupKind, namespace string) []kube.Object
}

// Policy is the roles and bindings in a store, and those that every cluster has.
type Policy struct{ Store Store }

// list has the stored objects first, since one takes the place of a default of its name.
func (p Policy) list(kind schema.GroupKind, namespace string) []kube.Object {
	builtIn := defaults()[kind]
	if namespace != "" {
		builtIn = builtIn.List(kind, namespace)
	}
	return slices.Concat(p.Store.List(kind, namespace), builtIn)
}

// IsPrivileged tells whether a user may do anything, whatever the roles say.
func IsPrivileged(u user.Info) bool {
	return slices.Contains(u.GetGroups(), user.SystemPrivilegedGroup)
}

// Allows tells whether a request is allowed.
func (p Policy) Allows(r Request) bool {
	if IsPrivileged(r.User) {
		return true
	}
	covered, _ := validation.Covers(p.RulesFor(r.User, r.Namespace), []rbacv1.PolicyRule{ruleFor(r)})
	return covered
}

// ruleFor returns the least that allows a request.
func ruleFor(r Request) rbacv1.PolicyRule {
	if !r.ResourceRequest {
		return rbacv1.PolicyRule{Verbs: []string{r.Verb}, NonResourceURLs: []string{r.Path}}
	}
	rule := rbacv1.PolicyRule{Verbs: []string{r.Verb}, APIGroups: []string{r.APIGroup}, Resources: []string{resourceOf(r)}}
	if r.Name != "" {
		rule.ResourceNames = []string{r.Name}
	}
	return rule
}

func resourceOf(r Request) string { return strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/") }

// Forbidden is the error for a request that is not allowed, in an API server's words.
func Forbidden(r Request) error {
	text := fmt.Sprintf("User %q cannot %s resource %q in API group %q", r.User.GetName(), r.Verb, resourceOf(r), r.APIGroup)
	switch {
	case !r.ResourceRequest:
		text = fmt.Sprintf("User %q cannot %s path %q", r.User.GetName(), r.Verb, r.Path)
	case r.Namespace != "":
		text += fmt.Sprintf(" in the namespace %q", r.Namespace)
	default:
		text += " at the cluster scope"
	}
	return apierrors.NewForbidden(schema.GroupResource{Group: r.APIGroup, Resource: r.Resource}, r.Name, errors.New(text))
}

// RulesFor returns a user's rules in a namespace, or with none those for the whole cluster.
func (p Policy) RulesFor(u user.Info, namespace string) (rules []rbacv1.PolicyRule) {
	grant := func(subjects []rbacv1.Subject, role rbacv1.RoleRef, in string) {
		if slices.ContainsFunc(subjects, func(s rbacv1.Subject) bool { return names(s, in, u) }) {
			granted, _ := p.rulesOf(role, in)
			rules = append(rules, granted...)
		}
	}
	for _, o := range p.list(clusterRoleBindingKind, "") {
		binding := o.(*rbacv1.ClusterRoleBinding)
		grant(binding.Subjects, binding.RoleRef, "")
	}
	if namespace == "" {
		return rules
	}
	for _, o := range p.list(roleBindingKind, namespace) {
		binding := o.(*rbacv1.RoleBinding)
		grant(binding.Subjects, binding.RoleRef, namespace)
	}
	return rules
}

// names tells whether the subject of a binding in some namespace stands for a user.
func names(s rbacv1.Subject, namespace string, u user.Info) bool {
	switch s.Kind {
	case rbacv1.UserKind:
		return s.Name == u.GetName()
	case rbacv1.GroupKind:
		return slices.Contains(u.GetGroups(), s.Name)
	}
	return serviceaccount.MatchesUsername(cmp.Or(s.Namespace, namespace), s.Name, u.GetName())
}

// rulesOf returns those of the role that a binding in some namespace refers to.
func (p Policy) rulesOf(ref rbacv1.RoleRef, namespace string) (_ []rbacv1.PolicyRule, exists bool) {
	kind, in := clusterRoleKind, ""
	if ref.Kind == roleKind.Kind {
		kind, in = roleKind, namespace
	}
	candidates := p.list(kind, in)
	i := slices.IndexFunc(candidates, func(o kube.Object) bool { return o.GetName() == ref.Name })
	if i < 0 {
		return nil, false
	}
	if role, ok := candidates[i].(*rbacv1.Role); ok {
		return role.Rules, true
	}
	return aggregated(candidates[i].(*rbacv1.ClusterRole), candidates, sets.New[string]()), true
}

// aggregated returns the rules that the controller manager would give a cluster role.
func aggregated(role *rbacv1.ClusterRole, all []kube.Object, seen sets.Set[string]) (rules []rbacv1.PolicyRule) {
	if role.AggregationRule == nil {
		return role.Rules
	}
	seen.Insert(role.Name)
	for _, wanted := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&wanted)
		for _, o := range all {
			if err == nil && !seen.Has(o.GetName()) && selector.Matches(labels.Set(o.GetLabels())) {
				rules = append(rules, aggregated(o.(*rbacv1.ClusterRole), all, seen)...)
			}
		}
	}
	return rules
}

// User returns who a request is from, if it gives a name and perhaps some groups.
func User(name string, groups []string) user.Info {
	if namespace, _, err := serviceaccount.SplitUsername(name); err == nil && len(groups) == 0 {
		groups = serviceaccount.MakeGroupNames(namespace)
	}
	if !slices.Contains(groups, user.AllAuthenticated) {
		groups = append(slices.Clip(groups), user.AllAuthenticated)
	}
	return &user.DefaultInfo{Name: name, Groups: groups}
}
