// Package wire is the Kubernetes wire protocol: paths, content
// negotiation, and the JSON, YAML and protobuf forms of objects, lists, watch
// events and errors.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/munnerz/goautoneg"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// The media types of objects.
const (
	JSON     = runtime.ContentTypeJSON
	YAML     = runtime.ContentTypeYAML
	Protobuf = runtime.ContentTypeProtobuf
)

// View is what a client wants to see of an object.
type View int

// The views.
const (
	Whole View = iota
	Metadata
	Table
)

var views = map[string]View{"": Whole, "PartialObjectMetadata": Metadata, "PartialObjectMetadataList": Metadata, "Table": Table}

// Format is how a reply is to be written.
type Format struct {
	Media string
	View  View
	// Memo may be nil.
	Memo *Memo
}

// Plain is the format of a client that states no preference.
var Plain = Format{Media: JSON}

var protobufCodec = protobuf.NewSerializer(resource.Scheme, resource.Scheme)

// Negotiate picks the first format in an Accept header that can be had. Whole
// custom resources, and tables, have no protobuf form.
func Negotiate(accept string, custom bool) (Format, error) {
	if accept == "" {
		return Plain, nil
	}
	for _, clause := range goautoneg.ParseAccept(accept) {
		view, known := views[clause.Params["as"]]
		if !known || view != Whole && (clause.Params["g"] != metav1.GroupName || clause.Params["v"] != "v1") {
			continue
		}
		switch media := clause.Type + "/" + clause.SubType; media {
		case "*/*", "application/*":
			return Format{Media: JSON, View: view}, nil
		case JSON, YAML:
			return Format{Media: media, View: view}, nil
		case Protobuf:
			if view == Metadata || view == Whole && !custom {
				return Format{Media: media, View: view}, nil
			}
		}
	}
	return Plain, Failure(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
		"only the following media types are accepted: application/json, application/yaml, and, for built-in kinds, "+Protobuf)
}

// MarshalJSON encodes an object whose kind is set.
func MarshalJSON(o runtime.Object) ([]byte, error) {
	// Going through these types' own MarshalJSON would scan the text twice.
	switch o := o.(type) {
	case *unstructured.Unstructured:
		return json.Marshal(o.Object)
	case *unstructured.UnstructuredList:
		return json.Marshal(o.UnstructuredContent())
	}
	return json.Marshal(o)
}

func (f Format) marshal(o runtime.Object) ([]byte, error) {
	data, err := f.Memo.encode(o, f.Media == Protobuf)
	switch {
	case err != nil:
		return nil, err
	case f.Media == Protobuf:
		return envelope(o.GetObjectKind().GroupVersionKind(), data)
	case f.Media == YAML:
		return yaml.JSONToYAML(data)
	}
	return append(slices.Clip(data), '\n'), nil
}

// envelope wraps a protobuf message as Kubernetes sends it.
func envelope(kind schema.GroupVersionKind, message []byte) ([]byte, error) {
	const magic = "k8s\x00"
	unknown := runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}, Raw: message}
	data := make([]byte, len(magic)+unknown.Size())
	_, err := unknown.MarshalToSizedBuffer(data[copy(data, magic):])
	return data, err
}

// Reply writes a whole response. It fails only before anything is written.
func (f Format) Reply(w http.ResponseWriter, code int, o runtime.Object) error {
	data, err := f.marshal(o)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", f.Media)
	w.WriteHeader(code)
	_, _ = w.Write(data) // a client that has gone cannot be told
	return nil
}

// Fail writes an error as a Status.
func (f Format) Fail(w http.ResponseWriter, err error) {
	status := StatusOf(err)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	_ = f.Reply(w, int(status.Code), status) // a Status always encodes
}

// StreamType returns the Content-Type of a watch.
func (f Format) StreamType() string {
	if f.Media == Protobuf {
		return Protobuf + ";stream=watch"
	}
	return JSON
}

// Frame encodes one watch event.
func (f Format) Frame(event watch.EventType, o runtime.Object) ([]byte, error) {
	if f.Media != Protobuf {
		data, err := f.Memo.encode(o, false)
		return bytes.Join([][]byte{[]byte(`{"type":"` + event + `","object":`), data, []byte("}\n")}, nil), err
	}
	data, err := f.marshal(o)
	if err != nil {
		return nil, err
	}
	const prefix = 4
	message := metav1.WatchEvent{Type: string(event), Object: runtime.RawExtension{Raw: data}}
	frame := make([]byte, prefix+message.Size())
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-prefix))
	_, err = message.MarshalToSizedBuffer(frame[prefix:])
	return frame, err
}

// Failure returns an API error that has no details.
func Failure(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

// StatusOf returns the Status that reports err. An error that is not an API
// error is a 500 with no reason, as on a real server.
func StatusOf(err error) *metav1.Status {
	var known apierrors.APIStatus
	if !errors.As(err, &known) {
		known = Failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, err.Error())
	}
	status := known.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return &status
}
