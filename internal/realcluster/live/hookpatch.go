package live

import (
	"net/http"
	"net/url"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

func patchesHooks(c call) bool {
	r := c.GroupResource()
	return (r == mutating || r == validating || r == definitions) && c.Subresource == "" &&
		c.Method == http.MethodPatch && !strings.HasPrefix(c.media, "application/apply-patch")
}

// patchHere makes a patch into an update, since it is meant for the object that the view shows.
// The sender's roles may allow only patches, so the update is rollcheck's own.
func (v *view) patchHere(patch call) (*http.Response, error) {
	response, err := v.send(emptyDryRun(patch))
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	current, err := take(response)
	if err != nil {
		return nil, err
	}
	update := patch
	update.Request = patch.Clone(patch.Context())
	if update.body, err = patched(current, patch); err != nil {
		return refusal(apierrors.NewBadRequest(err.Error())), nil
	}
	update.Method, update.media = http.MethodPut, runtime.ContentTypeJSON
	for name := range patch.Header {
		if strings.HasPrefix(name, "Impersonate-") {
			update.Header.Del(name)
		}
	}
	return v.send(update)
}

// emptyDryRun returns a patch that changes nothing. Its reply is the object, if the sender may patch that.
func emptyDryRun(patch call) call {
	patch.Request = patch.Clone(patch.Context())
	patch.URL.RawQuery = url.Values{"dryRun": {metav1.DryRunAll}}.Encode()
	patch.Header.Set("Accept", runtime.ContentTypeJSON)
	patch.media, patch.body = string(types.JSONPatchType), []byte("[]")
	return patch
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
