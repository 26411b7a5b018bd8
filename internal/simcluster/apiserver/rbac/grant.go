package rbac

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{rbacv1.VerbAll}, APIGroups: []string{rbacv1.APIGroupAll}, Resources: []string{rbacv1.ResourceAll}},
	{Verbs: []string{rbacv1.VerbAll}, NonResourceURLs: []string{rbacv1.NonResourceAll}},
}

// CheckGrant refuses the write of a role or a binding that grants what its writer lacks,
// unless the writer may "escalate" or "bind" that role. old is nil for a create.
func (p Policy) CheckGrant(write Request, o, old kube.Object) error {
	if write.APIGroup != rbacv1.GroupName || IsPrivileged(write.User) || onlyOwnersDiffer(o, old) {
		return nil
	}
	switch o := o.(type) {
	case *rbacv1.Role:
		return p.checkRole(write, o, o.Rules)
	case *rbacv1.ClusterRole:
		before, _ := old.(*rbacv1.ClusterRole)
		if aggregates(o) || aggregates(before) {
			// It may gather any rule at all.
			return p.checkRole(write, o, everything)
		}
		return p.checkRole(write, o, o.Rules)
	case *rbacv1.RoleBinding:
		return p.checkBinding(write, o, o.RoleRef)
	case *rbacv1.ClusterRoleBinding:
		return p.checkBinding(write, o, o.RoleRef)
	}
	return nil
}

func aggregates(role *rbacv1.ClusterRole) bool {
	return role != nil && role.AggregationRule != nil && len(role.AggregationRule.ClusterRoleSelectors) > 0
}

// onlyOwnersDiffer is true of a write that the garbage collector might make.
func onlyOwnersDiffer(o, old kube.Object) bool {
	if old == nil {
		return false
	}
	o = o.DeepCopyObject().(kube.Object)
	o.SetOwnerReferences(old.GetOwnerReferences())
	o.SetFinalizers(old.GetFinalizers())
	o.SetManagedFields(old.GetManagedFields())
	return equality.Semantic.DeepEqual(o, old)
}

func (p Policy) checkRole(write Request, role kube.Object, rules []rbacv1.PolicyRule) error {
	escalate := write
	escalate.Verb = "escalate"
	if p.Allows(escalate) {
		return nil
	}
	return p.checkHeld(write, role, rules)
}

func (p Policy) checkBinding(write Request, binding kube.Object, ref rbacv1.RoleRef) error {
	bind := write
	bind.Verb, bind.Resource, bind.Name = "bind", strings.ToLower(ref.Kind)+"s", ref.Name
	if p.Allows(bind) {
		return nil
	}
	rules, exists := p.rulesOf(ref, write.Namespace)
	if !exists {
		return apierrors.NewNotFound(rbacv1.Resource(write.Resource), ref.Name)
	}
	return p.checkHeld(write, binding, rules)
}

func (p Policy) checkHeld(write Request, o kube.Object, rules []rbacv1.PolicyRule) error {
	covered, missing := validation.Covers(p.RulesFor(write.User, write.Namespace), rules)
	if covered {
		return nil
	}
	return apierrors.NewForbidden(rbacv1.Resource(write.Resource), o.GetName(), notHeld(write.User, missing))
}

// notHeld is in an API server's words. Each of the rules has one verb.
func notHeld(u user.Info, missing []rbacv1.PolicyRule) error {
	verbs := map[string][]string{}
	for _, rule := range missing {
		target := fmt.Sprintf("APIGroups:%q, Resources:%q", rule.APIGroups, rule.Resources)
		if len(rule.NonResourceURLs) > 0 {
			target = fmt.Sprintf("NonResourceURLs:%q", rule.NonResourceURLs)
		}
		if len(rule.ResourceNames) > 0 {
			target += fmt.Sprintf(", ResourceNames:%q", rule.ResourceNames)
		}
		verbs[target] = append(verbs[target], rule.Verbs...)
	}
	text := fmt.Sprintf("user %q (groups=%q) is attempting to grant RBAC permissions not currently held:", u.GetName(), u.GetGroups())
	for _, target := range slices.Sorted(maps.Keys(verbs)) {
		text += fmt.Sprintf("\n{%s, Verbs:%q}", target, verbs[target])
	}
	return errors.New(text)
}
