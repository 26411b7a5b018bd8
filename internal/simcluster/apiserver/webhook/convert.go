package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

const conversionTimeout = 30 * time.Second

// Convert returns a custom resource in another version, by its definition's
// strategy. The result is pruned, and shares nothing with o.
func (c Caller) Convert(ctx context.Context, o kube.Object, to *resource.Type) (kube.Object, error) {
	out := o.(*unstructured.Unstructured).DeepCopy()
	conversion := to.Custom.Definition.Spec.Conversion
	if conversion.Strategy == apiextensionsv1.WebhookConverter {
		if err := c.convert(ctx, conversion.Webhook, out, to); err != nil {
			return nil, fmt.Errorf("conversion webhook for %s failed: %w", o.GetObjectKind().GroupVersionKind(), err)
		}
	}
	out.SetGroupVersionKind(to.GVK())
	_, err := to.Custom.Coerce(out)
	return out, err
}

func (c Caller) convert(ctx context.Context, w *apiextensionsv1.WebhookConversion, u *unstructured.Unstructured, to *resource.Type) error {
	config := registration.WebhookClientConfig{URL: w.ClientConfig.URL, CABundle: w.ClientConfig.CABundle}
	if s := w.ClientConfig.Service; s != nil {
		config.Service = &registration.ServiceReference{Namespace: s.Namespace, Name: s.Name, Path: s.Path, Port: s.Port}
	}
	request := &apiextensionsv1.ConversionRequest{
		UID: c.NewUID(), DesiredAPIVersion: to.GroupVersion().String(), Objects: []runtime.RawExtension{{Object: u}},
	}
	answer, err := exchange(ctx, c.Dial, config, conversionTimeout, &apiextensionsv1.ConversionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: apiextensionsv1.GroupName + "/" + reviewVersion(w.ConversionReviewVersions), Kind: "ConversionReview"},
		Request:  request,
	})
	switch {
	case err != nil:
		return err
	case answer.Response == nil || answer.Response.UID != request.UID:
		return fmt.Errorf("expected a response with uid %q", request.UID)
	case answer.Response.Result.Status != metav1.StatusSuccess:
		return errors.New(answer.Response.Result.Message)
	case len(answer.Response.ConvertedObjects) != 1:
		return fmt.Errorf("returned %d objects, expected 1", len(answer.Response.ConvertedObjects))
	}
	var converted unstructured.Unstructured
	if _, err := (wire.Body{Data: answer.Response.ConvertedObjects[0].Raw}).Into(&converted); err != nil {
		return err
	}
	if converted.GroupVersionKind() != to.GVK() || converted.GetUID() != u.GetUID() ||
		converted.GetName() != u.GetName() || converted.GetNamespace() != u.GetNamespace() {
		return fmt.Errorf("returned %s in version %q, expected the same object as %s", kube.KeyOf(&converted), converted.GetAPIVersion(), to.GroupVersion())
	}
	// Of the metadata, a conversion may change only labels and annotations.
	u.SetLabels(converted.GetLabels())
	u.SetAnnotations(converted.GetAnnotations())
	converted.Object["metadata"] = u.Object["metadata"]
	u.Object = converted.Object
	return nil
}
