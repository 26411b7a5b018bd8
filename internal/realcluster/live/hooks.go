package live

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"sync"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
