//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// webhooks serves testdata/webhooks.yaml. Its answers describe the request, so
// comparing two servers' replies also compares what they sent.
func webhooks() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/convert", reviewer(renameSize))
	mux.Handle("/sidecar", patcher(func(*admissionv1.AdmissionRequest) string {
		return `[{"op":"add","path":"/spec/containers/-","value":{"name":"side","image":"side"}}]`
	}))
	mux.Handle("/bad-patch", patcher(func(*admissionv1.AdmissionRequest) string { return `[{"op":"remove","path":"/no/such/field"}]` }))
	mux.Handle("/stamp", patcher(func(r *admissionv1.AdmissionRequest) string {
		return fmt.Sprintf(`[{"op":"add","path":"/metadata/annotations","value":{"saw":%q}}]`, describeReview(r))
	}))
	mux.Handle("/deny", reviewer(func(review *admissionv1.AdmissionReview) {
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Result: &metav1.Status{Details: &metav1.StatusDetails{Name: describeReview(review.Request)}},
		}
	}))
	return mux
}

func reviewer[Review any](answer func(*Review)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		var review Review
		Expect(json.NewDecoder(r.Body).Decode(&review)).To(Succeed())
		answer(&review)
		w.Header().Set("Content-Type", "application/json")
		Expect(json.NewEncoder(w).Encode(review)).To(Succeed())
	}
}

func patcher(patch func(*admissionv1.AdmissionRequest) string) http.Handler {
	return reviewer(func(review *admissionv1.AdmissionReview) {
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: []byte(patch(review.Request)),
		}
	})
}

func describeReview(r *admissionv1.AdmissionRequest) string {
	describe := func(raw runtime.RawExtension) string {
		var o unstructured.Unstructured
		if o.UnmarshalJSON(raw.Raw) != nil {
			return "nothing"
		}
		if r.SubResource != "" && r.SubResource != "status" {
			o.SetManagedFields(nil) // a scale, a binding or an eviction is never stored
		}
		containers, _, _ := unstructured.NestedSlice(o.Object, "spec", "containers")
		return fmt.Sprintf("%s %s/%s uid=%s versioned=%t generation=%d managers=%d containers=%d", o.GetAPIVersion(), o.GetNamespace(), o.GetName(),
			o.GetUID(), o.GetResourceVersion() != "", o.GetGeneration(), len(o.GetManagedFields()), len(containers))
	}
	return fmt.Sprintf("%s %s/%s as %v %v %s, asked as %v %v %s; dry=%t options=%s; object %s; old %s",
		r.Operation, r.Namespace, r.Name, r.Kind, r.Resource, r.SubResource, r.RequestKind, r.RequestResource, r.RequestSubResource,
		*r.DryRun, r.Options.Raw, describe(r.Object), describe(r.OldObject))
}

func renameSize(review *apiextensionsv1.ConversionReview) {
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		var o unstructured.Unstructured
		Expect(o.UnmarshalJSON(raw.Raw)).To(Succeed())
		o.SetAPIVersion(review.Request.DesiredAPIVersion)
		if spec, ok := o.Object["spec"].(map[string]any); ok {
			o.Object["spec"] = map[string]any{"size": spec["count"]}
			if o.GetAPIVersion() == "example.com/v2" {
				o.Object["spec"] = map[string]any{"count": spec["size"]}
			}
		}
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &o})
	}
}
