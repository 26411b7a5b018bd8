package wire

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Memo keeps the encodings of the objects that were sent last, which must not change.
// One that is written is sent in the reply, to each watch, and in lists.
type Memo struct{ recent *lru.Cache }

// NewMemo returns an empty Memo, which is safe for concurrent use.
func NewMemo() *Memo { return &Memo{lru.New(256)} }

type memoKey struct {
	runtime.Object
	protobuf bool
}

// encode returns JSON or a bare protobuf message, which must not be modified.
func (m *Memo) encode(o runtime.Object, protobuf bool) (data []byte, err error) {
	if list, ok := o.(*protobufList); ok {
		return list.marshal(m)
	}
	key := memoKey{o, protobuf}
	if m != nil {
		if known, ok := m.recent.Get(key); ok {
			return known.([]byte), nil
		}
	}
	if protobuf {
		data, err = o.(interface{ Marshal() ([]byte, error) }).Marshal()
	} else {
		data, err = MarshalJSON(o)
	}
	if _, single := o.(kube.Object); m != nil && single && err == nil {
		m.recent.Add(key, data)
	}
	return data, err
}
