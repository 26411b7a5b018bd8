package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// Mutate runs builtin and then the mutating webhooks. If a webhook changed the
// object, builtin runs once more, and so does each webhook that asked for that
// and has not seen the latest change.
func (c *Chain) Mutate(ctx context.Context, r *Request, builtin func() error) error {
	if err := builtin(); err != nil {
		return err
	}
	changes := 0
	seen := map[*hook]int{}
	run := func(h *hook) error {
		answer, err := c.ask(ctx, h, r)
		if answer == nil {
			return err
		}
		changed, err := answer.applyTo(r)
		if changed {
			changes++
		}
		seen[h] = changes
		return err
	}
	for i := range c.mutating {
		if err := run(&c.mutating[i]); err != nil {
			return err
		}
	}
	if changes == 0 {
		return nil
	}
	before := resource.Copy(r.Object)
	if err := builtin(); err != nil {
		return err
	}
	if !resource.Unchanged(r.Object, before) {
		changes++
	}
	for i := range c.mutating {
		h := &c.mutating[i]
		if last, called := seen[h]; called && last < changes && h.reinvoked() {
			if err := run(h); err != nil {
				return err
			}
		}
	}
	return nil
}

// Validate calls every validating webhook, and returns the first refusal.
func (c *Chain) Validate(ctx context.Context, r *Request) (first error) {
	for i := range c.validating {
		if _, err := c.ask(ctx, &c.validating[i], r); first == nil {
			first = err
		}
	}
	return first
}

// consent is the answer of a webhook that allowed a request.
type consent struct {
	hook string
	// shown is the type in which the webhook saw the object, and sent its JSON.
	shown       *resource.Type
	sent, patch []byte
}

// ask returns nil, nil if h does not apply or failed open.
func (c *Chain) ask(ctx context.Context, h *hook, r *Request) (*consent, error) {
	matched := h.match(r)
	if matched == nil {
		return nil, nil
	}
	shown := r.Type
	if r.Type == r.Resource {
		shown = matched
	}
	request, err := newRequest(r, matched, shown)
	if err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	if wanted, err := h.matchConditions(request); err != nil && !h.failsOpen() {
		return nil, apierrors.NewForbidden(r.Resource.GroupResource(), r.Name, err)
	} else if !wanted {
		return nil, nil
	}
	response, err := c.review(ctx, h, request)
	if err != nil {
		// A request that has itself ended must not slip past its webhooks.
		if h.failsOpen() && ctx.Err() == nil {
			return nil, nil
		}
		return nil, apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: %w", h.Name, err))
	}
	for _, warning := range response.Warnings {
		r.Warn(warning)
	}
	if !response.Allowed {
		return nil, denial(h.Name, ptr.Deref(response.Result, metav1.Status{}))
	}
	return &consent{h.Name, shown, request.Object.Raw, response.Patch}, nil
}

func newRequest(r *Request, matched, shown *resource.Type) (*admissionv1.AdmissionRequest, error) {
	var errs []error
	raw := func(o kube.Object) runtime.RawExtension {
		if o == nil {
			return runtime.RawExtension{}
		}
		var data []byte
		o, err := r.Convert(o, shown)
		if err == nil {
			data, err = wire.MarshalJSON(o)
		}
		errs = append(errs, err)
		return runtime.RawExtension{Raw: data}
	}
	request := &admissionv1.AdmissionRequest{
		Kind: metav1.GroupVersionKind(shown.GVK()), RequestKind: new(metav1.GroupVersionKind(r.Type.GVK())),
		Resource: metav1.GroupVersionResource(matched.GVR()), RequestResource: new(metav1.GroupVersionResource(r.Resource.GVR())),
		SubResource: r.Subresource, RequestSubResource: r.Subresource,
		Name: r.Name, Namespace: r.Namespace, Operation: r.Operation, UserInfo: r.User,
		Object: raw(r.Object), OldObject: raw(r.Old), DryRun: &r.DryRun, Options: runtime.RawExtension{Object: r.Options},
	}
	return request, errors.Join(errs...)
}

func (c *Chain) review(ctx context.Context, h *hook, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	request.UID = c.caller.NewUID()
	kind := metav1.TypeMeta{APIVersion: "admission.k8s.io/" + reviewVersion(h.AdmissionReviewVersions), Kind: "AdmissionReview"}
	answer, err := exchange(ctx, c.caller.Dial, h.ClientConfig, h.timeout(), &admissionv1.AdmissionReview{TypeMeta: kind, Request: request})
	switch {
	case err != nil:
		return nil, err
	case answer.Response == nil:
		return nil, errors.New("received invalid webhook response: webhook response was absent")
	case kind.APIVersion == admissionv1.SchemeGroupVersion.String() && (answer.Response.UID != request.UID || answer.TypeMeta != kind):
		return nil, fmt.Errorf("received invalid webhook response: expected an AdmissionReview of %s with response.uid=%q", kind.APIVersion, request.UID)
	}
	return answer.Response, nil
}

// reviewVersion picks the first version that the server speaks. The two have
// the same fields.
func reviewVersion(accepted []string) string {
	if i := slices.IndexFunc(accepted, func(v string) bool { return v == "v1" || v == "v1beta1" }); i >= 0 {
		return accepted[i]
	}
	return "v1"
}

func denial(hook string, status metav1.Status) error {
	status.Status, status.Code = metav1.StatusFailure, max(status.Code, http.StatusBadRequest)
	if why := cmp.Or(status.Message, string(status.Reason)); why != "" {
		status.Message = fmt.Sprintf("admission webhook %q denied the request: %s", hook, why)
	} else {
		status.Message = fmt.Sprintf("admission webhook %q denied the request without explanation", hook)
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// applyTo patches the request's object. A bad patch fails the request whatever
// the failure policy says.
func (c *consent) applyTo(r *Request) (changed bool, err error) {
	if patch := string(c.patch); patch == "" || patch == "[]" || patch == "null" {
		return false, nil
	}
	o, err := c.patched(r)
	if err != nil {
		return false, apierrors.NewInternalError(fmt.Errorf("the patch from admission webhook %q: %w", c.hook, err))
	}
	if resource.Unchanged(o, r.Object) {
		return false, nil
	}
	r.Object = o
	return true, nil
}

func (c *consent) patched(r *Request) (kube.Object, error) {
	if r.Object == nil {
		return nil, errors.New("a delete has no object to modify")
	}
	data, err := wire.ApplyJSONPatch(c.sent, c.patch)
	if err != nil {
		return nil, err
	}
	o, _, err := wire.Body{Media: wire.JSON, Data: data}.Object(c.shown)
	if err != nil {
		return nil, err
	}
	r.Default(c.shown, o)
	return r.Convert(o, r.Type)
}
