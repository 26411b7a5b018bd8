package wire

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// MaxBody is the size of the largest request that a server reads.
const MaxBody = 3 << 20

// Body is the content of a request.
type Body struct {
	Media string
	Data  []byte
	// Ownerless has a custom resource's managedFields passed over.
	Ownerless bool
}

// ReadBody reads a request's content, up to MaxBody.
func ReadBody(r *http.Request) (Body, error) {
	body := Body{Media: JSON}
	if header := r.Header.Get("Content-Type"); header != "" {
		media, _, _ := mime.ParseMediaType(header)
		body.Media = cmp.Or(media, header)
	}
	if r.Body == nil {
		return body, nil
	}
	var err error
	if body.Data, err = io.ReadAll(io.LimitReader(r.Body, MaxBody+1)); err != nil {
		return body, apierrors.NewBadRequest(err.Error())
	}
	if len(body.Data) > MaxBody {
		return body, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", MaxBody))
	}
	return body, nil
}

// UnsupportedMedia is the error for a body in a form that cannot be read.
func UnsupportedMedia(media string) *apierrors.StatusError {
	return Failure(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
		fmt.Sprintf("the body of the request was in an unknown format for this resource: %s", media))
}

// Object decodes an object of type t, without defaults. It also returns the
// unknown and duplicate fields that it passed over.
func (b Body) Object(t *resource.Type) (o kube.Object, strict []error, err error) {
	if b.Media != JSON && b.Media != YAML && (b.Media != Protobuf || t.Custom != nil) {
		return nil, nil, UnsupportedMedia(b.Media)
	}
	o = t.New()
	if strict, err = b.Into(o); err == nil && t.Custom != nil {
		if b.Ownerless {
			o.SetManagedFields(nil)
		}
		var unknown []string
		unknown, err = t.Custom.Coerce(o.(*unstructured.Unstructured))
		for _, path := range unknown {
			strict = append(strict, fmt.Errorf("unknown field %q", path))
		}
	}
	want, got := t.GVK(), o.GetObjectKind().GroupVersionKind()
	switch {
	case err != nil:
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v", want.Kind, want.Version, err))
	case t.Custom != nil && got.Kind == "":
		return nil, nil, apierrors.NewBadRequest("Object 'Kind' is missing")
	case (t.Custom != nil || got.Version != "") && got.GroupVersion() != want.GroupVersion():
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("the API version in the data (%s) does not match the expected API version (%s)", got.GroupVersion(), want.GroupVersion()))
	case t.Custom != nil && got.Kind != want.Kind:
		return nil, nil, apierrors.NewInvalid(got.GroupKind(), o.GetName(), field.ErrorList{field.Invalid(field.NewPath("kind"), got.Kind, "must be "+want.Kind)})
	case got.Kind != "" && got.Kind != want.Kind:
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %s", got.Kind, got.Version, want.Kind))
	}
	o.GetObjectKind().SetGroupVersionKind(want)
	return o, strict, nil
}

// Into decodes into o, whatever kind the body says that it is.
func (b Body) Into(o runtime.Object) (strict []error, err error) {
	data := b.Data
	switch b.Media {
	case Protobuf:
		return nil, unmarshalProtobuf(data, o)
	case YAML:
		if data, strict, err = fromYAML(data); err != nil {
			return nil, err
		}
	}
	var target any = o
	if u, ok := o.(*unstructured.Unstructured); ok {
		u.Object = nil
		target = &u.Object
	}
	more, err := kjson.UnmarshalStrict(data, target)
	return append(strict, more...), err
}

// fromYAML returns JSON, and what a strict reading objects to: a key that is there twice.
func fromYAML(text []byte) (data []byte, strict []error, err error) {
	data, duplicate := yaml.YAMLToJSONStrict(text)
	if duplicate == nil {
		return data, nil, nil
	}
	data, err = yaml.YAMLToJSON(text)
	return data, []error{duplicate}, err
}

func unmarshalProtobuf(data []byte, o runtime.Object) error {
	var envelope runtime.Unknown
	if _, _, err := protobufCodec.Decode(data, nil, &envelope); err != nil {
		return err
	}
	o.GetObjectKind().SetGroupVersionKind(envelope.GroupVersionKind())
	return o.(interface{ Unmarshal([]byte) error }).Unmarshal(envelope.Raw)
}
