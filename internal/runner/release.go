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

// ownPod has the API groups of what runs the operator's own pod, gives it
// certificates, scrapes it and forwards to it. The program stands in for all that.
var ownPod = []string{appsv1.GroupName, "cert-manager.io", "monitoring.coreos.com", "apiregistration.k8s.io"}

// NewRelease compiles a release's install manifests.
func NewRelease(name string, program host.Program, manifests []*unstructured.Unstructured) (*Release, error) {
	r := &Release{Name: name, program: program}
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(o *unstructured.Unstructured) bool {
		return slices.Contains(ownPod, o.GroupVersionKind().Group)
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

func named(releases []*Release, name string) *Release {
	if i := slices.IndexFunc(releases, func(r *Release) bool { return r.Name == name }); i >= 0 {
		return releases[i]
	}
	return nil
}
