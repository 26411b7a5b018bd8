package runner

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
)

// accountOf returns the user that a release runs as. It is empty if the manifests give that no
// role, and so say nothing of what the operator may do. program has its Deployment, if any.
func accountOf(installed rbac.Objects, program *command.Program) string {
	if program != nil && program.Deployment().Name != "" {
		account := program.Account()
		user := serviceaccount.MakeUsername(account.Namespace, account.Name)
		if hasRole(installed, user) {
			return user
		}
		return ""
	}
	// Manifests may also have accounts for the operator's pods. The operator's is the one that
	// may read its kinds.
	var readers []string
	for _, o := range installed.List(typed.ServiceAccounts.GroupKind(), "") {
		user := serviceaccount.MakeUsername(cmp.Or(o.GetNamespace(), metav1.NamespaceDefault), o.GetName())
		if len(whereOwnKindsAreWatched(installed, user)) > 0 {
			readers = append(readers, user)
		}
	}
	if len(readers) == 1 {
		return readers[0]
	}
	return ""
}

// hasRole tells whether a user has more in some namespace than every user has.
func hasRole(installed rbac.Objects, name string) bool {
	user := rbac.User(name, nil)
	return slices.ContainsFunc(namespacesOf(installed), func(namespace string) bool {
		return len(rbac.Policy{Store: installed}.RulesFor(user, namespace)) > len(rbac.Policy{Store: rbac.Objects{}}.RulesFor(user, namespace))
	})
}

// whereOwnKindsAreWatched returns the namespaces in which a user may watch a kind that is installed.
func whereOwnKindsAreWatched(installed rbac.Objects, name string) []string {
	return slices.DeleteFunc(namespacesOf(installed), func(namespace string) bool { return !watchesOwnKind(installed, name, namespace) })
}

func watchesOwnKind(installed rbac.Objects, name, namespace string) bool {
	policy := rbac.Policy{Store: installed}
	for _, o := range installed.List(typed.Definitions.GroupKind(), "") {
		spec := o.(*apiextensionsv1.CustomResourceDefinition).Spec
		for _, verb := range []string{"list", "watch"} {
			r := rbac.Request{User: rbac.User(name, nil), Verb: verb, ResourceRequest: true, APIGroup: spec.Group, Resource: spec.Names.Plural, Namespace: namespace}
			if policy.Allows(r) {
				return true
			}
		}
	}
	return false
}

func namespacesOf(objects rbac.Objects) []string {
	namespaces := sets.New(metav1.NamespaceDefault)
	for _, o := range objects {
		namespaces.Insert(o.GetNamespace())
	}
	return sets.List(namespaces.Delete(""))
}
