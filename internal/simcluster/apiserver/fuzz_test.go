package apiserver_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// FuzzHandler sends one request to a populated server. It must be answered,
// without a panic, and must leave every earlier stored object as it was.
func FuzzHandler(f *testing.F) {
	const (
		pods        = "/api/v1/namespaces/default/pods"
		deployments = "/apis/apps/v1/namespaces/default/deployments"
		custom      = "/apis/example.com/v1/namespaces/default/widgets"
		table       = "application/json;as=Table;g=meta.k8s.io;v=v1"
	)
	for _, seed := range [][4]string{
		{"GET", "/apis/apps/v1", "", ""},
		{"GET", pods + "?limit=1&labelSelector=app+in+(web)&fieldSelector=spec.nodeName%3D", table, ""},
		{"GET", pods + "?continue=eyJydiI6MX0", "application/vnd.kubernetes.protobuf", ""},
		{"GET", custom + "?watch=1&resourceVersion=3", table, ""},
		{"GET", deployments + "/d/scale", table, ""},
		{"POST", pods + "?dryRun=All", "application/json", `{"metadata":{"generateName":"p"},"spec":{"containers":[{"name":"a","image":"b"}]}}`},
		{"POST", pods + "/a/eviction", "application/json", `{"metadata":{"name":"a"},"deleteOptions":{"gracePeriodSeconds":-1}}`},
		{"POST", pods + "/a/binding", "application/yaml", `{metadata: {name: a}, target: {name: x}}`},
		{"POST", pods, "application/vnd.kubernetes.protobuf", "k8s\x00\x0a\x09\x0a\x02v1\x12\x03Pod\x12\x05\x0a\x03\x0a\x01p"},
		{"POST", custom, "application/json", `null`},
		{"POST", custom, "application/yaml", `{apiVersion: example.com/v1, kind: Widget, metadata: {name: x}, spec: {size: 1.5}}`},
		{"POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "application/yaml", strings.ReplaceAll(widgets, "idget", "adget")},
		{"PUT", deployments + "/d/scale", "application/json", `{"metadata":{"name":"d"},"spec":{"replicas":2}}`},
		{"PUT", "/api/v1/namespaces/default/finalize", "application/json", `{"metadata":{"name":"default"}}`},
		{"PATCH", deployments + "/d", "application/strategic-merge-patch+json", `{"spec":{"template":{"spec":{"containers":[{"name":"main","$patch":"delete"}]}}}}`},
		{"PATCH", pods + "/a/status", "application/json-patch+json", `[{"op":"copy","from":"/metadata/labels","path":"/metadata/annotations"}]`},
		{"PATCH", custom + "/w/status", "application/merge-patch+json", `{"metadata":{"managedFields":[{}]},"status":null}`},
		{"PATCH", custom + "/w?fieldManager=m&force=true", "application/apply-patch+yaml", `{apiVersion: example.com/v1, kind: Widget, spec: {parts: [{name: a}]}}`},
		{"PATCH", pods + "/n?fieldManager=m", "application/apply-patch+yaml", `{apiVersion: v1, kind: Pod, metadata: {name: "n"}}`},
		{"DELETE", custom, "application/json", `{"propagationPolicy":"Foreground"}`},
		{"DELETE", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com", "", ""},
	} {
		f.Add(seed[0], seed[1], seed[2], []byte(seed[3]))
	}
	manifests := must(bundle(widgets, string(must(newWidget(`{colour: red}`).MarshalJSON()))))

	f.Fuzz(func(t *testing.T, method, target, media string, body []byte) {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
			if err != nil {
				return
			}
			request.Header.Set("Content-Type", media)
			if request.Method == http.MethodGet {
				request.Header.Set("Accept", media)
			}

			c := newCluster(t, apiserver.Options{})
			ok(manifests.Install(ctx, c.server))
			must(c.server.Create(ctx, inDefault(newPod("a"))))
			must(c.server.Create(ctx, inDefault(newDeployment("d"))))
			copies := map[kube.Object]kube.Object{}
			for _, w := range c.writes {
				copies[w.After] = w.After.DeepCopyObject().(kube.Object)
			}

			response := httptest.NewRecorder()
			c.server.ServeHTTP(response, request)
			if response.Code >= http.StatusBadRequest && !strings.Contains(response.Body.String(), "Status") {
				t.Errorf("%d without a Status: %q", response.Code, response.Body)
			}
			for stored, was := range copies {
				if !equality.Semantic.DeepEqual(stored, was) {
					t.Errorf("the stored %s was modified", kube.KeyOf(was))
				}
			}
		})
	})
}

func inDefault(o kube.Object) kube.Object {
	o.SetNamespace("default")
	return o
}
