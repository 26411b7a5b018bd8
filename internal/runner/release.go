package runner

import (
	"fmt"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/apiserver"
	"github.com/rollcheck/rollcheck/internal/host"
	"github.com/rollcheck/rollcheck/internal/kube"
)

// Release is one build of an operator, ready to install in any number of runs.
type Release struct {
	Name    string
	program host.Program
	bundle  *apiserver.Bundle
	// webhooks are the configurations that leave with the release.
	webhooks []kube.Key
}

// NewRelease compiles a release's install manifests. The workloads among them
// are left out, since the program stands in for the operator's own pod.
func NewRelease(name string, program host.Program, manifests []*unstructured.Unstructured) (*Release, error) {
	r := &Release{Name: name, program: program}
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(o *unstructured.Unstructured) bool {
		return o.GroupVersionKind().Group == appsv1.GroupName
	})
	for _, o := range manifests {
		if key := kube.KeyOf(o); key.Group == admissionregistrationv1.GroupName {
			r.webhooks = append(r.webhooks, key)
		}
	}
	var err error
	if r.bundle, err = apiserver.NewBundle(manifests); err != nil {
		return nil, fmt.Errorf("install manifests: %w", err)
	}
	return r, nil
}
