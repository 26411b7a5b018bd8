package apiserver_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
    selectableFields: [{jsonPath: .spec.colour}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {size: {type: integer}}}
          spec:
            type: object
            properties:
              size: {type: integer, default: 1, maximum: 10}
              colour: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}}}
`

var (
	widgetsResource     = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	definitionsResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
)

func bundle(manifests ...string) (*apiserver.Bundle, error) {
	var objects []*unstructured.Unstructured
	for _, manifest := range manifests {
		objects = append(objects, parse(manifest))
	}
	return apiserver.NewBundle(objects)
}

func (c *cluster) install(manifests ...string) dynamic.ResourceInterface {
	ok(must(bundle(manifests...)).Install(c.ctx, c.server))
	return c.dynamic.Resource(widgetsResource).Namespace("default")
}

func newWidget(spec string) *unstructured.Unstructured {
	return parse(`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: ` + spec + `}`)
}

func specOf(u *unstructured.Unstructured) string { return string(must(json.Marshal(u.Object["spec"]))) }

func (c *cluster) merge(client dynamic.ResourceInterface, change string, subresource ...string) (*unstructured.Unstructured, error) {
	return client.Patch(c.ctx, "w", types.MergePatchType, []byte(change), patch, subresource...)
}

func TestCustomResource(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		must(c.dynamic.Resource(definitionsResource).Create(c.ctx, parse(widgets), create))
		client := c.install()
		w := must(client.Create(c.ctx, newWidget(`{colour: red, shape: round}`), create))
		equal(t, "pruned and defaulted", specOf(w), `{"colour":"red","size":1}`)
		equal(t, "after a no-op", must(client.Update(c.ctx, w, update)), w)
		equal(t, "selected", names(must(client.List(c.ctx, metav1.ListOptions{FieldSelector: "spec.colour=red"}))), []string{"w"})

		refused(t, "schema", errOf(c.merge(client, `{"spec":{"size":11}}`)), metav1.StatusReasonInvalid)
		refused(t, "transition rule", errOf(c.merge(client, `{"spec":{"colour":"blue"}}`)), metav1.StatusReasonInvalid)
		refused(t, "duplicate key", errOf(c.merge(client, `{"spec":{"parts":[{"name":"a"},{"name":"a"}]}}`)), metav1.StatusReasonInvalid)
		refused(t, "no resource version", errOf(client.Update(c.ctx, newWidget(`{}`), update)), metav1.StatusReasonInvalid)
		refused(t, "strategic patch", errOf(client.Patch(c.ctx, "w", types.StrategicMergePatchType, []byte(`{}`), patch)), metav1.StatusReasonUnsupportedMediaType)

		w = must(c.merge(client, `{"metadata":{"labels":{"a":"b"}},"spec":{"size":2},"status":{"size":3}}`, "status"))
		equal(t, "spec after a status write", specOf(w), `{"colour":"red","size":1}`)
		equal(t, "labels after a status write", w.GetLabels(), nil)
		equal(t, "scale", specOf(must(c.merge(client, `{"spec":{"replicas":4}}`, "scale"))), `{"replicas":4}`)
		w = must(client.Get(c.ctx, "w", get))
		equal(t, "generation", w.GetGeneration(), 2)
		equal(t, "managers", managers(w), []string{"tester Update ", "tester Update scale", "tester Update status"})
	})
}

func TestCustomResourceApplyMergesByKey(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		client := c.install(widgets)
		apply := func(manager, spec string) string {
			return specOf(must(client.Apply(c.ctx, "w", newWidget(spec), metav1.ApplyOptions{FieldManager: manager})))
		}
		apply("one", `{parts: [{name: a}]}`)
		equal(t, "both", apply("two", `{parts: [{name: b}]}`), `{"parts":[{"name":"a"},{"name":"b"}],"size":1}`)
		equal(t, "one withdrawn", apply("one", `{}`), `{"parts":[{"name":"b"}],"size":1}`)
	})
}

func TestReplacedDefinitionShowsOnStoredObjects(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		client := c.install(widgets)
		stored := must(client.Create(c.ctx, newWidget(`{}`), create))
		w := must(client.Watch(c.ctx, metav1.ListOptions{ResourceVersion: stored.GetResourceVersion()}))
		c.install(widgets)
		equal(t, "watch after the same install", delivered(w), nil)

		next := strings.Replace(widgets, "colour: {type: string,", "colour: {type: string, default: grey,", 1)
		c.install(next)
		equal(t, "watch", delivered(w), []string{"end"})
		equal(t, "read", specOf(must(client.Get(c.ctx, "w", get))), `{"colour":"grey","size":1}`)
		c.install(widgets)
		equal(t, "rolled back unwritten", must(client.Get(c.ctx, "w", get)), stored)

		c.install(next)
		equal(t, "generation once written", must(c.merge(client, `{}`)).GetGeneration(), 1)
		c.install(widgets)
		equal(t, "rolled back after a write", specOf(must(client.Get(c.ctx, "w", get))), `{"colour":"grey","size":1}`)
	})
}

func TestRatchetingDependsOnTheVersion(t *testing.T) {
	for version, allowed := range map[string]bool{"1.29": false, "1.30": true} {
		c := newCluster(t, apiserver.Options{Version: must(kinds.ParseVersion(version))})
		client := c.install(widgets)
		must(client.Create(c.ctx, newWidget(`{size: 9}`), create))
		c.install(strings.Replace(widgets, "maximum: 10", "maximum: 5", 1))
		equal(t, "untouched bad value allowed in "+version, errOf(c.merge(client, `{"spec":{"colour":"red"}}`)) == nil, allowed)
		refused(t, "new bad value", errOf(c.merge(client, `{"spec":{"size":8}}`)), metav1.StatusReasonInvalid)
	}
}

func TestDeletedDefinitionWaitsForItsObjects(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		client, definitions, w := c.install(widgets), c.dynamic.Resource(definitionsResource), newWidget(`{}`)
		w.SetFinalizers([]string{"example.com/hold"})
		must(client.Create(c.ctx, w, create))
		ok(definitions.Delete(c.ctx, "widgets.example.com", remove))
		w.SetName("late")
		refused(t, "new object", errOf(client.Create(c.ctx, w, create)), metav1.StatusReasonForbidden)

		must(c.merge(client, `{"metadata":{"finalizers":null}}`))
		refused(t, "definition", errOf(definitions.Get(c.ctx, "widgets.example.com", get)), metav1.StatusReasonNotFound)
		refused(t, "resource", errOf(client.List(c.ctx, list)), metav1.StatusReasonNotFound)
	})
}

// renameSize converts between v1's spec.size and v2's spec.count.
func renameSize(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	ok(json.NewDecoder(r.Body).Decode(&review))
	u := parse(string(review.Request.Objects[0].Raw))
	u.SetAPIVersion(review.Request.DesiredAPIVersion)
	if spec, found := u.Object["spec"].(map[string]any); found {
		spec["size"], spec["count"] = spec["count"], spec["size"]
	}
	review.Response = &apiextensionsv1.ConversionResponse{
		UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}, ConvertedObjects: []runtime.RawExtension{{Object: u}},
	}
	ok(json.NewEncoder(w).Encode(review))
}

func TestConversionWebhook(t *testing.T) {
	handler := http.HandlerFunc(renameSize)
	c := newCluster(t, apiserver.Options{Webhooks: func(registration.WebhookClientConfig) (http.RoundTripper, error) {
		return memwire.Transport(handler), nil
	}})
	v1 := c.install(widgets + `
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {count: {type: integer}}}}}}}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: system, name: convert}}}}`)
	v2 := c.dynamic.Resource(schema.GroupVersionResource{Group: "example.com", Version: "v2", Resource: "widgets"}).Namespace("default")

	must(v1.Create(c.ctx, newWidget(`{size: 3}`), create))
	equal(t, "read as v2", specOf(&must(v2.List(c.ctx, list)).Items[0]), `{"count":3}`)
	must(c.merge(v2, `{"spec":{"count":4}}`))
	equal(t, "stored", specOf(c.writes[len(c.writes)-1].After.(*unstructured.Unstructured)), `{"size":4}`)

	handler = http.NotFound
	if _, err := v2.Get(c.ctx, "w", get); err == nil || !strings.Contains(err.Error(), "conversion webhook") {
		t.Errorf("with the webhook down: got %v", err)
	}
	must(v1.Get(c.ctx, "w", get))
}

func TestInstall(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: system}, data: {level: %}}`
	c.install(strings.Replace(settings, "%", "low", 1), widgets)
	c.install(strings.Replace(settings, "%", "high", 1))
	equal(t, "replaced", must(c.CoreV1().ConfigMaps("system").Get(c.ctx, "settings", get)).Data["level"], "high")

	err := must(bundle(strings.Replace(widgets, "name: v1", "name: v2", 1))).Install(c.ctx, c.server)
	refused(t, "dropping a stored version", err, metav1.StatusReasonInvalid)
	if _, err := bundle(strings.Replace(widgets, "self == oldSelf", "self ==", 1)); err == nil || !strings.Contains(err.Error(), "widgets.example.com") {
		t.Errorf("a rule that does not compile: got %v", err)
	}
}

func BenchmarkInstall(b *testing.B) {
	manifests := must(bundle(widgets))
	for b.Loop() {
		ok(manifests.Install(b.Context(), apiserver.New(apiserver.Options{})))
	}
}

func TestStatusWriteWithASpecThatMisfitsItsSchema(t *testing.T) {
	for minor, want := range map[int][]string{36: nil, 37: {"tester Update "}} {
		c := newCluster(t, apiserver.Options{Version: kinds.Version{Minor: minor}})
		client := c.install(widgets)
		must(client.Create(c.ctx, newWidget(`{parts: [{name: a}]}`), create))
		w := must(c.merge(client, `{"spec":{"parts":[{}]},"status":{"size":3}}`, "status"))
		equal(t, "managers", managers(w), want)
	}
}
