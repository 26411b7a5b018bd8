package live

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Roles and bindings name accounts and objects, some of which really have the run's prefix.

// ofNamespace matches the start of a service account's user name, and of its namespace's group.
var ofNamespace = regexp.MustCompile(`^system:serviceaccounts?:`)

// account returns the name that a user or a group really has.
func (v *view) account(name string) string {
	return ofNamespace.ReplaceAllString(name, "${0}"+v.prefix)
}

func (v *view) disguiseGrant(o *unstructured.Unstructured) {
	for _, subject := range items(o.Object, "subjects") {
		v.addPrefix(subject, "namespace")
		if name, ok := subject["name"].(string); ok && subject["kind"] != rbacv1.ServiceAccountKind {
			subject["name"] = v.account(name)
		}
	}
	for _, rule := range items(o.Object, "rules") {
		names, _, _ := unstructured.NestedStringSlice(rule, "resourceNames")
		if len(names) == 0 || !coversRenamed(rule) {
			continue
		}
		// The names as written stay, for the rule's other resources.
		for _, name := range names {
			names = append(names, v.prefix+name)
		}
		_ = unstructured.SetNestedStringSlice(rule, names, "resourceNames") // It was just read.
	}
}

func coversRenamed(rule map[string]any) bool {
	resources, _, _ := unstructured.NestedStringSlice(rule, "resources")
	return slices.ContainsFunc(resources, func(name string) bool {
		name, _, _ = strings.Cut(name, "/")
		return name == rbacv1.ResourceAll || slices.ContainsFunc(renamedResources, func(r schema.GroupResource) bool { return r.Resource == name })
	})
}

func (v *view) revealGrant(o *unstructured.Unstructured) {
	for _, rule := range items(o.Object, "rules") {
		if names, found, _ := unstructured.NestedStringSlice(rule, "resourceNames"); found {
			names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, v.prefix) })
			_ = unstructured.SetNestedStringSlice(rule, names, "resourceNames") // It was just read.
		}
	}
}
