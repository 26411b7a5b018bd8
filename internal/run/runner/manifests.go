package runner

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// CheckManifests fails as the making of a release would, if they cannot be installed. The
// slow part of that, compiling their CRDs, is done once in a process.
func CheckManifests(manifests []*unstructured.Unstructured) error {
	return new(Release).compile(manifests, nil)
}
