package resource

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
)

// message is what every built-in kind's generated protobuf code provides.
type message interface {
	Size() int
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// RoundTrip returns o as etcd holds it, and as it is after read has changed it.
// The two are one object unless read adds or drops something. Writing back what
// was read then counts as a change, as on a real server.
//
// settled, if not nil, is an object that came through unchanged. If o has its spec,
// the results share that.
func (t *Type) RoundTrip(o, settled kube.Object, read func(kube.Object)) (written, shown kube.Object, err error) {
	if settled == nil || !SameSpec(o, settled) {
		return t.roundTrip(o, read)
	}
	written, shown, err = t.roundTrip(WithoutSpec(o), func(o kube.Object) {
		read(o)
		ShareField(o, nil, "Spec")
	})
	if err == nil {
		ShareField(written, settled, "Spec")
		ShareField(shown, settled, "Spec")
	}
	return written, shown, err
}

// roundTrip gives a built-in kind new objects, with times in whole seconds and no
// empty lists or maps. Only their field sets, which are large, are shared.
func (t *Type) roundTrip(o kube.Object, read func(kube.Object)) (written, shown kube.Object, err error) {
	if t.Custom != nil {
		read(o)
		return o, o, nil
	}
	owners := slices.Clone(o.GetManagedFields())
	for i, e := range owners {
		if e.Time != nil {
			owners[i].Time = &metav1.Time{Time: time.Unix(e.Time.Unix(), 0)}
		}
	}
	o = ShallowCopy(o)
	o.SetManagedFields(nil)
	data, err := o.(message).Marshal()
	if err != nil {
		return nil, nil, err
	}
	shown = t.New()
	if err = shown.(message).Unmarshal(data); err != nil {
		return nil, nil, err
	}
	read(shown)
	written = shown
	if shown.(message).Size() != len(data) {
		written = t.New()
		err = written.(message).Unmarshal(data)
	}
	if len(owners) > 0 {
		written.SetManagedFields(owners)
		shown.SetManagedFields(owners)
	}
	return written, shown, err
}

// Exceeds returns the size of o in etcd, if that is over limit, or else zero.
func Exceeds(o kube.Object, limit int) int {
	var size int
	switch o := o.(type) {
	case message:
		size = o.Size()
	case *unstructured.Unstructured:
		if sizeBound(o.Object) > limit {
			data, _ := json.Marshal(o.Object) // decoded JSON always encodes
			size = len(data)
		}
	}
	if size > limit {
		return size
	}
	return 0
}

// sizeBound is an upper bound on the length of a value's JSON that costs far
// less than encoding it.
func sizeBound(value any) int {
	const escaped, scalar = len(`\u0000`), 32
	size := scalar
	switch value := value.(type) {
	case string:
		size += escaped * len(value)
	case []any:
		for _, item := range value {
			size += sizeBound(item)
		}
	case map[string]any:
		for key, item := range value {
			size += escaped*len(key) + sizeBound(item)
		}
	}
	return size
}

// Unchanged tells whether writing o over old would be a no-op. The times in
// managedFields alone are no change.
func Unchanged(o, old kube.Object) bool {
	if u, ok := o.(*unstructured.Unstructured); ok {
		a, b := withoutOwners(u), withoutOwners(old.(*unstructured.Unstructured))
		return crd.SameBeyondMetadata(a.Object, b.Object) && tree.Equal(a.Object["metadata"], b.Object["metadata"]) && sameOwners(o, old)
	}
	if !sameOwners(o, old) {
		return false
	}
	o = WithVersion(o, old.GetResourceVersion())
	o.SetManagedFields(old.GetManagedFields())
	return encodeAlike(WithoutSpec(o), WithoutSpec(old)) && (SameSpec(o, old) || encodeAlike(o, old))
}

func encodeAlike(a, b kube.Object) bool {
	if a.(message).Size() != b.(message).Size() {
		return false
	}
	x, errA := a.(message).Marshal()
	y, errB := b.(message).Marshal()
	return errA == nil && errB == nil && bytes.Equal(x, y)
}

func sameOwners(o, old kube.Object) bool {
	return slices.EqualFunc(ownersOf(o), ownersOf(old), sameFields)
}
