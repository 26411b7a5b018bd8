package kinds

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var serviceAccountRules = rules[corev1.ServiceAccount]{
	prepare: func(account, _ *corev1.ServiceAccount, _ Version) {
		for i, secret := range account.Secrets {
			account.Secrets[i] = corev1.ObjectReference{Name: secret.Name}
		}
	},
}

var roleRules = rules[rbacv1.Role]{
	validName: pathSegmentName,
	validate:  func(c *checker, role, _ *rbacv1.Role) { c.policyRules(role.Rules, true) },
}

var clusterRoleRules = rules[rbacv1.ClusterRole]{
	validName: pathSegmentName,
	validate: func(c *checker, role, _ *rbacv1.ClusterRole) {
		c.policyRules(role.Rules, false)
		if rule := role.AggregationRule; rule != nil {
			p := field.NewPath("aggregationRule", "clusterRoleSelectors")
			c.missing(len(rule.ClusterRoleSelectors) == 0, p)
			for i := range rule.ClusterRoleSelectors {
				c.selector(p.Index(i), &rule.ClusterRoleSelectors[i])
			}
		}
	},
}

func (c *checker) policyRules(rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		p := field.NewPath("rules").Index(i)
		c.missing(len(rule.Verbs) == 0, p.Child("verbs"))
		if urls := rule.NonResourceURLs; len(urls) > 0 {
			c.invalid(namespaced, p.Child("nonResourceURLs"), urls, "namespaced rules cannot apply to non-resource URLs")
			c.invalid(len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0, p.Child("nonResourceURLs"), urls,
				"rules cannot apply to both regular resources and non-resource URLs")
			continue
		}
		c.missing(len(rule.APIGroups) == 0, p.Child("apiGroups"))
		c.missing(len(rule.Resources) == 0, p.Child("resources"))
	}
}

var roleBindingRules = rules[rbacv1.RoleBinding]{
	validName: pathSegmentName,
	defaults:  func(b *rbacv1.RoleBinding, _ Version) { defaultBinding(&b.RoleRef, b.Subjects) },
	validate: func(c *checker, b, old *rbacv1.RoleBinding) {
		oneOf(c, roleRefPath.Child("kind"), &b.RoleRef.Kind, "Role", "ClusterRole")
		c.binding(b.RoleRef, b.Subjects, true)
		c.invalid(old != nil && b.RoleRef != old.RoleRef, roleRefPath, b.RoleRef, "cannot change roleRef")
	},
}

var clusterRoleBindingRules = rules[rbacv1.ClusterRoleBinding]{
	validName: pathSegmentName,
	defaults:  func(b *rbacv1.ClusterRoleBinding, _ Version) { defaultBinding(&b.RoleRef, b.Subjects) },
	validate: func(c *checker, b, old *rbacv1.ClusterRoleBinding) {
		oneOf(c, roleRefPath.Child("kind"), &b.RoleRef.Kind, "ClusterRole")
		c.binding(b.RoleRef, b.Subjects, false)
		c.invalid(old != nil && b.RoleRef != old.RoleRef, roleRefPath, b.RoleRef, "cannot change roleRef")
	},
}

var roleRefPath = field.NewPath("roleRef")

func defaultBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&role.APIGroup, rbacv1.GroupName)
	for i, subject := range subjects {
		if subject.Kind == rbacv1.UserKind || subject.Kind == rbacv1.GroupKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func (c *checker) binding(role rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	oneOf(c, roleRefPath.Child("apiGroup"), &role.APIGroup, rbacv1.GroupName)
	c.missing(role.Name == "", roleRefPath.Child("name"))
	for i, subject := range subjects {
		p := field.NewPath("subjects").Index(i)
		c.missing(subject.Name == "", p.Child("name"))
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			c.optional(p.Child("name"), subject.Name, dnsSubdomain)
			oneOf(c, p.Child("apiGroup"), &subject.APIGroup, "")
			c.missing(!namespaced && subject.Namespace == "", p.Child("namespace"))
		case rbacv1.UserKind, rbacv1.GroupKind:
			oneOf(c, p.Child("apiGroup"), &subject.APIGroup, rbacv1.GroupName)
		default:
			oneOf(c, p.Child("kind"), &subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		}
	}
}
