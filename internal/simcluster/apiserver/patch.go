package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// patch applies a patch of any type.
func (c *call) patch(body wire.Body, force bool) (o kube.Object, created bool, err error) {
	var apply func(document []byte, old kube.Object) ([]byte, error)
	switch types.PatchType(body.Media) {
	case types.ApplyPatchType:
		return c.update(c.serverSideApply(body.Data, force), true)
	case types.JSONPatchType:
		apply = func(document []byte, _ kube.Object) ([]byte, error) { return applyJSONPatch(document, body.Data) }
	case types.MergePatchType:
		apply = func(document []byte, _ kube.Object) ([]byte, error) { return applyMergePatch(document, body.Data) }
	case types.StrategicMergePatchType:
		if c.typ.Custom == nil {
			apply = func(document []byte, old kube.Object) ([]byte, error) {
				return applyStrategicPatch(document, body.Data, old)
			}
		}
	}
	if apply == nil {
		refusal := wire.UnsupportedMedia(body.Media)
		if c.typ.Custom == nil {
			refusal.ErrStatus.Details = &metav1.StatusDetails{} // as a real server's router has them
		}
		return nil, false, refusal
	}
	return c.update(func(t *resource.Type, old kube.Object) (kube.Object, error) {
		document, err := wire.MarshalJSON(old)
		if err != nil {
			return nil, err
		}
		if document, err = apply(document, old); err != nil {
			return nil, err
		}
		o, err := c.decode(t, wire.Body{Media: wire.JSON, Data: document})
		if err != nil {
			return nil, apierrors.NewInvalid(schema.GroupKind{}, "", field.ErrorList{field.Invalid(field.NewPath("patch"), field.OmitValueType{}, err.Error())})
		}
		if err := c.place(o); err != nil {
			return nil, err
		}
		c.own(t, o, old)
		return o, nil
	}, false)
}

// decode returns the defaulted object in a body.
func (c *call) decode(t *resource.Type, body wire.Body) (kube.Object, error) {
	body.Ownerless = c.Subresource == "status"
	o, strict, err := body.Object(t)
	// Fields that are too new take a second decoding to find. That is worth it for
	// a strict client, and where a bad value may be in a field that is passed over.
	if t.DropUnknown != nil && (body.Media == wire.JSON || body.Media == wire.YAML) &&
		(err != nil || c.options.FieldValidation == metav1.FieldValidationStrict) {
		known, tooNew := withoutTooNew(t, body)
		if err != nil && len(tooNew) > 0 {
			o, strict, err = known.Object(t)
		}
		strict = append(strict, tooNew...)
	}
	if err != nil {
		return nil, err
	}
	if err := c.checkFields(strict); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v", t.GVK().Kind, t.Version, err))
	}
	c.server.setDefaults(t, o)
	return o, nil
}

// withoutTooNew splits the fields that the version lacks off a body. It finds
// none in a body that is malformed.
func withoutTooNew(t *resource.Type, body wire.Body) (known wire.Body, tooNew []error) {
	sent := new(unstructured.Unstructured)
	if _, err := body.Into(sent); err != nil {
		return body, nil
	}
	for _, path := range t.DropUnknown(sent.Object) {
		tooNew = append(tooNew, fmt.Errorf("unknown field %q", path[1:]))
	}
	if len(tooNew) == 0 {
		return body, nil
	}
	data, _ := sent.MarshalJSON() // It came from JSON.
	return wire.Body{Media: wire.JSON, Data: data}, tooNew
}

// checkFields deals with unknown and duplicate fields as the client asked.
func (c *call) checkFields(problems []error) error {
	switch {
	case len(problems) == 0 || c.options.FieldValidation == metav1.FieldValidationIgnore:
	case c.options.FieldValidation == metav1.FieldValidationStrict:
		return runtime.NewStrictDecodingError(problems)
	default:
		for _, problem := range problems {
			c.warn(problem.Error())
		}
	}
	return nil
}

func applyJSONPatch(document, data []byte) ([]byte, error) {
	const maxOperations = 10000
	var patch jsonpatch.Patch
	if err := json.Unmarshal(data, &patch); err != nil {
		return nil, apierrors.NewBadRequest("error decoding patch: " + err.Error())
	}
	if len(patch) > maxOperations {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("The allowed maximum operations in a JSON patch is %d, got %d", maxOperations, len(patch)))
	}
	patched, err := wire.ApplyJSONPatch(document, data)
	if err != nil {
		return nil, unprocessable(err)
	}
	return patched, nil
}

func unprocessable(err error) error {
	refusal := apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", schema.GroupResource{}, "", "", 0, false)
	refusal.ErrStatus.Message += ": " + err.Error()
	return refusal
}

func applyMergePatch(document, patch []byte) ([]byte, error) {
	if err := json.Unmarshal(patch, new(map[string]json.RawMessage)); err != nil {
		return nil, apierrors.NewBadRequest("error decoding patch: " + err.Error())
	}
	patched, err := jsonpatch.MergePatch(document, patch)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return patched, nil
}

func applyStrategicPatch(document, patch []byte, old kube.Object) ([]byte, error) {
	patched, err := strategicpatch.StrategicMergePatch(document, patch, old)
	for _, malformed := range []error{
		mergepatch.ErrBadJSONDoc, mergepatch.ErrBadPatchFormatForPrimitiveList, mergepatch.ErrBadPatchFormatForRetainKeys,
		mergepatch.ErrBadPatchFormatForSetElementOrderList, mergepatch.ErrUnsupportedStrategicMergePatchFormat,
	} {
		if errors.Is(err, malformed) {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	if errors.Is(err, mergepatch.ErrNoListOfLists) || errors.Is(err, mergepatch.ErrPatchContentNotMatchRetainKeys) {
		return nil, unprocessable(err)
	}
	return patched, err
}

func (c *call) serverSideApply(data []byte, force bool) edit {
	return func(t *resource.Type, old kube.Object) (kube.Object, error) {
		intent := &unstructured.Unstructured{}
		strict, err := wire.Body{Media: wire.YAML, Data: data}.Into(intent)
		if err == nil {
			err = c.checkFields(strict)
		}
		if err != nil {
			return nil, apierrors.NewBadRequest("error decoding YAML: " + err.Error())
		}
		if t.DropUnknown != nil {
			if unknown := t.DropUnknown(intent.Object); len(unknown) > 0 {
				return nil, fmt.Errorf("failed to create typed patch object (%s/%s; %s): %s: field not declared in schema",
					intent.GetNamespace(), intent.GetName(), t.GVK(), unknown[0])
			}
		}
		// The manager writes to the live object's metadata, and its result
		// shares values with it.
		live := t.New()
		if old != nil {
			live = resource.Copy(old)
		} else if uid := intent.GetUID(); uid != "" {
			return nil, c.conflict("uid mismatch: the provided object specified UID %s, and no existing object was found", uid)
		}
		customScale := t == resource.Scale && c.typ.Custom != nil
		if customScale && len(live.GetManagedFields()) == 0 {
			return nil, errCustomScale
		}
		manager, err := t.FieldManager(c.write())
		if err != nil {
			return nil, err
		}
		merged, err := manager.Apply(live, intent, c.manager, force)
		if err != nil {
			return nil, err
		}
		o, err := t.Adopt(merged)
		if err == nil && t.Custom != nil {
			_, err = t.Custom.Coerce(o.(*unstructured.Unstructured))
		}
		if err != nil {
			return nil, err
		}
		if customScale && o.(*autoscalingv1.Scale).Spec != old.(*autoscalingv1.Scale).Spec {
			return nil, errCustomScale
		}
		if kinds.LacksListKey(o, c.server.Version()) {
			return nil, errors.New(`failed to create typed patch object: associative list with keys has an element that omits key field "name"`)
		}
		c.server.setDefaults(t, o)
		return o, c.place(o)
	}
}

// A real server fails an apply to a custom resource's scale if it would change
// the replicas, or if they have no owner.
var errCustomScale = errors.New("failed to convert object to proper version: request to convert CR to an invalid group/version: autoscaling/v1")
