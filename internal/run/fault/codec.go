package fault

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// codec reads the little that the layer needs from one wire format. Whatever it
// cannot read gives zero values: judging bodies is the two ends' business.
type codec interface {
	// frameLength is that of the first watch event, or 0 if it is incomplete.
	frameLength(stream []byte) int
	event(frame []byte) (kind watch.EventType, resourceVersion uint64)
	meta(object []byte) meta
	// failure encodes an ERROR event.
	failure(*metav1.Status) []byte
}

type meta struct{ Name, ResourceVersion string }

func (m meta) resourceVersion() uint64 {
	resourceVersion, _ := strconv.ParseUint(m.ResourceVersion, 10, 64)
	return resourceVersion
}

func codecFor(h http.Header) codec {
	if strings.HasPrefix(h.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		return protobufCodec{}
	}
	return jsonCodec{}
}

// jsonCodec frames events as lines.
type jsonCodec struct{}

func (jsonCodec) frameLength(stream []byte) int { return bytes.IndexByte(stream, '\n') + 1 }

func (jsonCodec) event(frame []byte) (watch.EventType, uint64) {
	version := gjson.GetBytes(frame, "object.metadata.resourceVersion")
	return watch.EventType(gjson.GetBytes(frame, "type").Str), meta{ResourceVersion: version.Str}.resourceVersion()
}

func (jsonCodec) meta(object []byte) meta {
	return meta{gjson.GetBytes(object, "metadata.name").Str, gjson.GetBytes(object, "metadata.resourceVersion").Str}
}

func (jsonCodec) failure(status *metav1.Status) []byte {
	frame, _ := json.Marshal(metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: status}})
	return append(frame, '\n')
}

// protobufCodec frames events by a length prefix. An object is a magic number
// and a runtime.Unknown, whose raw message has its metadata as field 1.
type protobufCodec struct{}

const (
	prefixLength  = 4
	protobufMagic = "k8s\x00"
)

func (protobufCodec) frameLength(stream []byte) int {
	if len(stream) < prefixLength {
		return 0
	}
	if n := prefixLength + int(binary.BigEndian.Uint32(stream)); n <= len(stream) {
		return n
	}
	return 0
}

func (c protobufCodec) event(frame []byte) (watch.EventType, uint64) {
	const eventType, eventObject, raw = 1, 2, 1
	event := frame[prefixLength:]
	return watch.EventType(field(event, eventType)), c.meta(field(field(event, eventObject), raw)).resourceVersion()
}

func (protobufCodec) meta(object []byte) meta {
	const unknownRaw, metadata, name, resourceVersion = 2, 1, 1, 6
	m := field(field(bytes.TrimPrefix(object, []byte(protobufMagic)), unknownRaw), metadata)
	return meta{string(field(m, name)), string(field(m, resourceVersion))}
}

func (protobufCodec) failure(status *metav1.Status) []byte {
	raw, _ := status.Marshal()
	object, _ := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: status.APIVersion, Kind: status.Kind}, Raw: raw}).Marshal()
	event, _ := (&metav1.WatchEvent{
		Type: string(watch.Error), Object: runtime.RawExtension{Raw: append([]byte(protobufMagic), object...)},
	}).Marshal()
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...)
}

// field returns a length-delimited field of a protobuf message, or nil.
func field(message []byte, want protowire.Number) []byte {
	for len(message) > 0 {
		number, wireType, n := protowire.ConsumeField(message)
		if n < 0 {
			break
		}
		if number == want && wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			return value
		}
		message = message[n:]
	}
	return nil
}
