package command

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

// Certify makes the certificates of the API server and of the program's webhooks. It must
// be called before Start, and on the wall clock, which dates them.
func (p *Program) Certify(manifests []*unstructured.Unstructured) (err error) {
	var hosts []string
	for _, namespace := range sets.List(webhookNamespaces(manifests).Insert(p.pod.Namespace)) {
		hosts = append(hosts, "*."+namespace+".svc", "*."+namespace+".svc.cluster.local")
	}
	if p.apiCertificate, err = serve.Certificate(); err != nil {
		return err
	}
	// It is not the API server's, since the operator is given its key.
	p.serving, err = pki.New(hosts...)
	return err
}

// webhookNamespaces returns those of the Services that admission and conversion webhooks name.
func webhookNamespaces(manifests []*unstructured.Unstructured) sets.Set[string] {
	namespaces := sets.New[string]()
	for _, o := range manifests {
		conversion, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "conversion", "webhook")
		admission, _ := o.Object["webhooks"].([]any)
		for _, webhook := range append([]any{conversion}, admission...) {
			fields, _ := webhook.(map[string]any)
			namespace, _, _ := unstructured.NestedString(fields, "clientConfig", "service", "namespace")
			namespaces.Insert(namespace)
		}
	}
	return namespaces.Delete("")
}
