package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// call is a request, with its body as JSON whatever it came as.
type call struct {
	*http.Request
	wire.Path
	// ofResource is false for discovery and the like.
	ofResource bool
	media      string
	body       []byte
}

var protobufs = protobuf.NewSerializer(resource.Scheme, resource.Scheme)

func newCall(r *http.Request) (c call, err error) {
	c.Request = r
	c.Path, c.ofResource = wire.ParsePath(r.URL.Path)
	if r.Body == nil {
		return c, nil
	}
	defer r.Body.Close()
	if c.body, err = io.ReadAll(r.Body); err != nil || len(c.body) == 0 {
		return c, err
	}
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	c.media = cmp.Or(media, runtime.ContentTypeJSON)
	switch c.media {
	case runtime.ContentTypeProtobuf:
		c.media = runtime.ContentTypeJSON
		o, kind, err := protobufs.Decode(c.body, nil, nil)
		if err != nil {
			return c, err
		}
		o.GetObjectKind().SetGroupVersionKind(*kind)
		c.body, err = json.Marshal(o)
		return c, err
	case runtime.ContentTypeYAML, string(types.ApplyYAMLPatchType):
		c.body, err = yaml.YAMLToJSON(c.body)
	}
	return c, err
}

// verb is empty for a read.
func (c call) verb() kube.Verb {
	return map[string]kube.Verb{
		http.MethodPost: kube.Create, http.MethodPut: kube.Update, http.MethodPatch: kube.Patch, http.MethodDelete: kube.Delete,
	}[c.Method]
}

// dryRun looks in the body too, where a delete has its options.
func (c call) dryRun() bool {
	return c.URL.Query().Has("dryRun") || c.Method == http.MethodDelete && decode(c.body)["dryRun"] != nil
}

// decode returns nil for anything but a JSON object.
func decode(data []byte) (object map[string]any) {
	if kjson.Unmarshal(data, &object) != nil {
		return nil
	}
	return object
}

func encode(object map[string]any) []byte {
	data, _ := json.Marshal(object) // It came from JSON.
	return data
}

// take reads a response's body, which can then be read again.
func take(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	setBody(response, io.NopCloser(bytes.NewReader(body)))
	return body, err
}

func setBody(response *http.Response, body io.ReadCloser) {
	response.Header.Del("Content-Length")
	response.Body, response.ContentLength = body, -1
}

// refusal is the response that an API server would give for an error.
func refusal(err error) *http.Response {
	w := httptest.NewRecorder()
	wire.Plain.Fail(w, err)
	return w.Result()
}
