package cluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/endpoints"
)

func (w *world) overHTTP() *kubernetes.Clientset {
	return kubernetes.NewForConfigOrDie(&rest.Config{Host: "https://cluster.invalid", Transport: memwire.Transport(w.API), QPS: -1})
}

func TestEndpointsArePublishedFromTheFirstRead(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: manual}}`)
		w.createPod("a", "")
		w.settle()
		w.equal("before any read", names(w, endpoints.Kind), "[manual]")

		single, err := w.overHTTP().CoreV1().Endpoints(ns).Get(w.Context(), "web", metav1.GetOptions{})
		w.must(err)
		w.equal("the first read", single.Subsets[0].Addresses[0].TargetRef.Name, "a")
		sliced, err := w.overHTTP().DiscoveryV1().EndpointSlices(ns).List(w.Context(), metav1.ListOptions{})
		w.must(err)
		w.equal("the zone", *sliced.Items[0].Endpoints[0].Zone, "zone-a")

		w.createPod("b", "")
		w.settle()
		w.equal("addresses", len(get(w, endpoints.Kind, "web").Subsets[0].Addresses), "2")
		w.equal("endpoints", len(get(w, endpoints.SliceKind, sliced.Items[0].Name).Endpoints), "2")

		remove(w, typed.Services, "web", metav1.DeletePropagationBackground)
		w.settle()
		w.equal("without the Service", append(names(w, endpoints.Kind), names(w, endpoints.SliceKind)...), "[manual]")
	})
}

func TestRootCertificateIsThereWhenAskedFor(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		for range 2 {
			root, err := w.overHTTP().CoreV1().ConfigMaps(ns).Get(w.Context(), "kube-root-ca.crt", metav1.GetOptions{})
			w.must(err)
			_, err = cert.ParseCertsPEM([]byte(root.Data[corev1.ServiceAccountRootCAKey]))
			w.must(err)
		}
	})
}
