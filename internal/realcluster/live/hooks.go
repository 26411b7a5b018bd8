package live

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// hooks points the operator's webhooks at the relay, and limits them to the run's
// namespaces. The operator still reads what it wrote, since many keep their own
// certificate there.
type hooks struct {
	id string
	// url and authority are the relay's.
	url       string
	authority []byte
	// written has each clientConfig as it was written, by its URL at the relay.
	written sync.Map
}

// hooksIn returns the parts of an object that have a clientConfig.
func hooksIn(r schema.GroupResource, o *unstructured.Unstructured) []map[string]any {
	if r == mutating || r == validating {
		return items(o.Object, "webhooks")
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "conversion", "webhook")
	if hook, ok := value.(map[string]any); ok && r == definitions {
		return []map[string]any{hook}
	}
	return nil
}

var expressions = []string{"namespaceSelector", "matchExpressions"}

func (h *hooks) disguise(r schema.GroupResource, o *unstructured.Unstructured, prefix string) {
	for _, hook := range hooksIn(r, o) {
		if config, ok := hook["clientConfig"].(map[string]any); ok {
			url := fmt.Sprintf("%s/%x", h.url, sha256.Sum256(encode(config)))
			h.written.Store(url, config)
			hook["clientConfig"] = map[string]any{"url": url, "caBundle": base64.StdEncoding.EncodeToString(h.authority)}
		}
		if r == definitions {
			continue
		}
		if name, found, _ := unstructured.NestedString(hook, "namespaceSelector", "matchLabels", corev1.LabelMetadataName); found {
			_ = unstructured.SetNestedField(hook, prefix+name, "namespaceSelector", "matchLabels", corev1.LabelMetadataName) // It was just read.
		}
		terms := []any{map[string]any{"key": runLabel, "operator": "In", "values": []any{h.id}}}
		for _, term := range items(hook, expressions...) {
			values, _ := term["values"].([]any)
			for i := 0; i < len(values) && term["key"] == corev1.LabelMetadataName; i++ {
				values[i] = fmt.Sprint(prefix, values[i])
			}
			terms = append(terms, term)
		}
		if hook["namespaceSelector"] == nil {
			delete(hook, "namespaceSelector")
		}
		_ = unstructured.SetNestedSlice(hook, terms, expressions...) // If it is malformed, the cluster will say so.
	}
}

func (h *hooks) reveal(r schema.GroupResource, o *unstructured.Unstructured) {
	for _, hook := range hooksIn(r, o) {
		url, _, _ := unstructured.NestedString(hook, "clientConfig", "url")
		if config, ok := h.written.Load(url); ok {
			hook["clientConfig"] = config
		}
		if terms, found, _ := unstructured.NestedSlice(hook, expressions...); found {
			_ = unstructured.SetNestedSlice(hook, slices.DeleteFunc(terms, func(term any) bool { // It was just read.
				fields, _ := term.(map[string]any)
				return fields["key"] == runLabel
			}), expressions...)
		}
	}
}

// behind returns what was written in the place of a URL at the relay.
func (h *hooks) behind(url string) (config admissionregistrationv1.WebhookClientConfig, ok bool) {
	written, _ := h.written.Load(url)
	content, ok := written.(map[string]any)
	return config, ok && runtime.DefaultUnstructuredConverter.FromUnstructured(content, &config) == nil
}

func patchesHooks(c call) bool {
	r := c.GroupResource()
	return (r == mutating || r == validating || r == definitions) && c.Subresource == "" &&
		c.Method == http.MethodPatch && !strings.HasPrefix(c.media, "application/apply-patch")
}

// patchHere makes a patch into an update, since it is meant for the object that
// the view shows.
func (v *view) patchHere(patch call) (*http.Response, error) {
	c := patch
	c.Request, c.body = patch.Clone(patch.Context()), nil
	c.Method = http.MethodGet
	response, err := v.do(c)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	current, err := take(response)
	if err != nil {
		return nil, err
	}
	if c.body, err = patched(current, patch); err != nil {
		return refusal(apierrors.NewBadRequest(err.Error())), nil
	}
	c.Method, c.media = http.MethodPut, runtime.ContentTypeJSON
	return v.do(c)
}

func patched(current []byte, patch call) ([]byte, error) {
	switch types.PatchType(patch.media) {
	case types.JSONPatchType:
		return wire.ApplyJSONPatch(current, patch.body)
	case types.StrategicMergePatchType:
		shape, err := resource.Scheme.New((&unstructured.Unstructured{Object: decode(current)}).GroupVersionKind())
		if err != nil {
			return nil, err
		}
		return strategicpatch.StrategicMergePatch(current, patch.body, shape)
	}
	return jsonpatch.MergePatch(current, patch.body)
}
