//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// grants makes up the roles and the requests of one service account.
type grants struct {
	*rand.Rand
	name string
}

func (g grants) user() string { return "system:serviceaccount:default:" + g.name }

func (g grants) one(of ...string) string { return of[g.IntN(len(of))] }

func (g grants) some(of ...string) []string {
	return []string{g.one(of...), g.one(of...), g.one(of...)}[:1+g.IntN(3)]
}

var (
	grantedVerbs     = []string{"get", "list", "create", "create", "patch", "delete", "bind", "escalate", "*"}
	grantedResources = []string{"configmaps", "pods", "pods/status", "*/status", "*/scale", "deployments", "roles", "rolebindings", "clusterroles", "*"}
)

func (g grants) rules() (rules []rbacv1.PolicyRule) {
	for range 1 + g.IntN(3) {
		rule := rbacv1.PolicyRule{Verbs: g.some(grantedVerbs...), APIGroups: g.some("", "apps", rbacv1.GroupName, "*"), Resources: g.some(grantedResources...)}
		if g.IntN(5) == 0 {
			rule.ResourceNames = g.some("a", "b", "view")
		}
		rules = append(rules, rule)
	}
	return rules
}

// objects ends with the roles and bindings that markers asks about.
func (g grants) objects() (objects []kube.Object) {
	subjects := []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "default", Name: g.name}}
	if g.IntN(3) == 0 {
		subjects = []rbacv1.Subject{{Kind: "User", Name: g.user()}}
	}
	clusterWide := func(name string, rules []rbacv1.PolicyRule) []kube.Object {
		meta := metav1.ObjectMeta{Name: name}
		return []kube.Object{
			&rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules},
			&rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}},
		}
	}
	local := func(namespace, name string, rules []rbacv1.PolicyRule, role rbacv1.RoleRef) []kube.Object {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
		return []kube.Object{&rbacv1.Role{ObjectMeta: meta, Rules: rules}, &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: role}}
	}
	role := rbacv1.RoleRef{Kind: "Role", Name: g.name}
	if g.IntN(4) == 0 {
		role = rbacv1.RoleRef{Kind: "ClusterRole", Name: g.one("view", "edit", "admin", "absent")}
	}
	marker := func(verb string) []rbacv1.PolicyRule {
		return []rbacv1.PolicyRule{{Verbs: []string{verb}, APIGroups: []string{""}, Resources: []string{"markers"}}}
	}
	last := g.name + "-last"
	return slices.Concat(
		clusterWide(g.name, g.rules()), local(g.one("default", "kube-public"), g.name, g.rules(), role),
		clusterWide(last, marker("get")), local("default", last, marker("list"), rbacv1.RoleRef{Kind: "Role", Name: last}),
	)
}

// markers are allowed once a server has heard of all the objects.
func (g grants) markers() []rbacRequest {
	return []rbacRequest{
		review(authorizationv1.ResourceAttributes{Verb: "get", Resource: "markers"}),
		review(authorizationv1.ResourceAttributes{Verb: "list", Resource: "markers", Namespace: "default"}),
	}
}

func review(asked authorizationv1.ResourceAttributes) rbacRequest {
	body := fmt.Sprintf(`{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": {"resourceAttributes": %s}}`, must(json.Marshal(asked)))
	return rbacRequest{http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", body}
}

// request returns one that changes nothing: it reads, asks, or is a dry run.
func (g grants) request() rbacRequest {
	namespace, name := g.one("default", "kube-public"), g.one("a", "b", "c")
	core := "/api/v1/namespaces/" + namespace
	dry := func(o kube.Object) rbacRequest {
		r := creation(o)
		r.path += "?dryRun=All"
		return r
	}
	switch g.IntN(8) {
	case 0:
		return rbacRequest{method: http.MethodGet, path: g.one(
			core+"/configmaps", core+"/configmaps?fieldSelector=metadata.name%3D"+name, "/api/v1/pods", core, "/version", "/api", "/logs",
		)}
	case 1:
		return rbacRequest{method: http.MethodGet, path: g.one(
			core+"/pods/"+name, core+"/pods/"+name+"/status", "/apis/apps/v1/namespaces/"+namespace+"/deployments/"+name+"/scale",
		)}
	case 2:
		return rbacRequest{method: http.MethodDelete, path: core + "/configmaps/" + name}
	case 3:
		body := fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}}`, name)
		return rbacRequest{http.MethodPatch, core + "/configmaps/" + name + "?dryRun=All&fieldManager=test", body}
	case 4:
		return dry(&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Rules: g.rules()[:1]})
	case 5:
		role := rbacv1.RoleRef{Kind: g.one("Role", "ClusterRole"), Name: g.one(g.name, "view", "absent")}
		return dry(&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, RoleRef: role})
	}
	resource, subresource, _ := strings.Cut(g.one(grantedResources...), "/")
	return review(authorizationv1.ResourceAttributes{
		Verb: g.one(grantedVerbs...), Group: g.one("", "apps", rbacv1.GroupName), Resource: resource, Subresource: subresource,
		Namespace: g.one("", namespace), Name: g.one("", name),
	})
}
