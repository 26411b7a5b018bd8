package runner

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
)

// CheckManifests fails as the making of a release would, if they cannot be installed. The
// slow part of that, compiling their CRDs, is done once in a process.
func CheckManifests(manifests []*unstructured.Unstructured) error {
	return new(Release).compile(manifests, nil)
}

// SampleNamespace returns where an operator would see its objects. That is default, unless its
// settings or its roles keep it to other namespaces.
func SampleNamespace(manifests []*unstructured.Unstructured, program *command.Program) (string, error) {
	r := new(Release)
	if err := r.compile(manifests, program); err != nil {
		return "", err
	}
	watched := slices.DeleteFunc(program.WatchedNamespaces(), func(name string) bool { return len(validation.IsDNS1123Label(name)) > 0 })
	if len(watched) == 0 && r.account != "" {
		watched = whereOwnKindsAreWatched(rbac.Objects(r.bundle.Objects()), r.account)
	}
	if len(watched) == 0 || slices.Contains(watched, metav1.NamespaceDefault) {
		return metav1.NamespaceDefault, nil
	}
	return watched[0], nil
}
