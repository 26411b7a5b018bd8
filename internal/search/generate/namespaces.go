package generate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

// missingNamespaces returns those that samples are in, and that are not among the samples.
func missingNamespaces(samples []*unstructured.Unstructured) []string {
	used, made := sets.New[string](), sets.New("", corev1.NamespaceDefault)
	for _, o := range samples {
		used.Insert(o.GetNamespace())
		if o.GetKind() == "Namespace" {
			made.Insert(o.GetName())
		}
	}
	return sets.List(used.Difference(made))
}
