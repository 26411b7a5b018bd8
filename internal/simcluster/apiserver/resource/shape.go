package resource

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

// shape describes a change as far as it bears on who owns which fields: what was
// added, removed or altered, and under which keys, but not to what value. Changes
// of one shape have one effect on managedFields.
type shape struct {
	text []byte
	keys *listKeys
}

var shapes = sync.Pool{New: func() any { return new(shape) }}

func (s *shape) mark(n int) { s.text = binary.AppendUvarint(s.text, uint64(n)) }

func (s *shape) flags(flags ...bool) {
	var bits byte
	for _, flag := range flags {
		bits <<= 1
		if flag {
			bits |= 1
		}
	}
	s.text = append(s.text, bits)
}

// word ends as a key's value does in a field set, so that both can be searched alike.
func (s *shape) word(word string) {
	s.text = append(append(append(s.text, `\"`...), strings.ReplaceAll(word, `"`, `""`)...), `\"`...)
}

// literal is for what may be matched up in ways that a shape does not follow.
func (s *shape) literal(values ...any) {
	text, _ := json.Marshal(values) // They are parts of API objects.
	s.word(string(text))
}

// endMark follows the parts of a struct, a map or a list.
const endMark = 0

// typed adds the change between two values of one Go type, and tells whether there
// is any. If there is none, it adds nothing. The invalid Value is one that is absent.
func (s *shape) typed(a, b reflect.Value) (changed bool) {
	start := len(s.text)
	s.flags(a.IsValid(), b.IsValid())
	changed = a.IsValid() != b.IsValid()
	t := cmp.Or(a, b).Type()
	if !a.IsValid() {
		a = reflect.Zero(t)
	} else if !b.IsValid() {
		b = reflect.Zero(t)
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		if a.Pointer() != b.Pointer() {
			changed = s.typed(a.Elem(), b.Elem()) || changed
		}
	case kind == reflect.Struct:
		changed = s.structs(a, b) || changed
	case kind == reflect.Map:
		changed = s.maps(a, b) || changed
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		changed = s.slices(a, b) || changed
	default:
		var differ bool
		if kind == reflect.Slice {
			differ = !bytes.Equal(a.Bytes(), b.Bytes())
		} else {
			differ = !a.Equal(b)
		}
		s.flags(a.IsZero(), b.IsZero(), differ)
		changed = changed || differ
	}
	if !changed {
		s.text = s.text[:start]
	}
	return changed
}

func (s *shape) structs(a, b reflect.Value) (changed bool) {
	layout := layoutOf(a.Type())
	if layout.marshals {
		return s.marshalers(a, b)
	}
	for _, f := range layout.fields {
		x, y := a.Field(f.index), b.Field(f.index)
		if identical(x, y) {
			continue
		}
		start := len(s.text)
		s.mark(1 + f.index)
		if s.typed(x, y) {
			changed = true
		} else {
			s.text = s.text[:start]
		}
	}
	s.mark(endMark)
	return changed
}

// identical is true of the values that are seen to be equal without looking inside. Most
// fields are unset in both objects, or shared by them.
func identical(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer, reflect.Map:
		return a.Pointer() == b.Pointer()
	case reflect.Slice:
		return a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case reflect.Struct:
		for i := range a.NumField() {
			if !identical(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Interface:
		return a.IsNil() && b.IsNil()
	}
	return a.Equal(b)
}

// marshalers are structs that JSON has as something else, such as a Quantity.
func (s *shape) marshalers(a, b reflect.Value) (changed bool) {
	if x, ok := reflect.TypeAssert[metav1.Time](a); ok {
		y, _ := reflect.TypeAssert[metav1.Time](b)
		changed = x.Unix() != y.Unix()
		s.flags(x.IsZero(), y.IsZero(), changed)
		return changed
	}
	if x, ok := reflect.TypeAssert[resource.Quantity](a); ok {
		y, _ := reflect.TypeAssert[resource.Quantity](b)
		changed = x.String() != y.String()
		s.flags(changed)
		return changed
	}
	if x, ok := reflect.TypeAssert[runtime.RawExtension](a); ok && x.Raw == nil && x.Object == nil {
		// Built-in kinds have it as one field, so a new revision's data need not be told.
		if y, _ := reflect.TypeAssert[runtime.RawExtension](b); bytes.HasPrefix(y.Raw, []byte("{")) && json.Valid(y.Raw) {
			s.mark(endMark)
			return true
		}
	}
	start := len(s.text)
	s.literal(a.Interface())
	middle := len(s.text)
	s.literal(b.Interface())
	return !bytes.Equal(s.text[start:middle], s.text[middle:])
}

func (s *shape) maps(a, b reflect.Value) (changed bool) {
	if a.Pointer() == b.Pointer() {
		return false
	}
	s.flags(a.IsNil(), b.IsNil(), a.Len() == 0, b.Len() == 0)
	keys := slices.Concat(a.MapKeys(), b.MapKeys())
	slices.SortFunc(keys, func(x, y reflect.Value) int { return cmp.Compare(x.String(), y.String()) })
	for _, key := range slices.CompactFunc(keys, reflect.Value.Equal) {
		start := len(s.text)
		s.word(key.String())
		if s.typed(a.MapIndex(key), b.MapIndex(key)) {
			changed = true
		} else {
			s.text = s.text[:start]
		}
	}
	s.mark(endMark)
	return changed || a.IsNil() != b.IsNil()
}

func (s *shape) slices(a, b reflect.Value) (changed bool) {
	if a.Pointer() == b.Pointer() && a.Len() == b.Len() {
		return false
	}
	s.flags(a.IsNil(), b.IsNil())
	keys := s.keys.of(a.Type().Elem())
	for i := range max(a.Len(), b.Len()) {
		var x, y reflect.Value
		if i < a.Len() {
			x = a.Index(i)
		}
		if i < b.Len() {
			y = b.Index(i)
		}
		if !s.identity(x, y, func(item reflect.Value) { s.typedIdentity(item, keys) }) {
			s.literal(a.Interface(), b.Interface())
			return true
		}
		changed = s.typed(x, y) || changed
		s.mark(endMark)
	}
	return changed || a.IsNil() != b.IsNil()
}

// identity adds what may be the key of the items at one place in two lists. It is
// false if both are there, and may be different items.
func (s *shape) identity(a, b reflect.Value, add func(reflect.Value)) bool {
	start := len(s.text)
	add(cmp.Or(a, b))
	if !a.IsValid() || !b.IsValid() {
		return true
	}
	middle := len(s.text)
	add(b)
	return bytes.Equal(s.text[start:middle], s.text[middle:])
}

func (s *shape) typedIdentity(item reflect.Value, keys sets.Set[string]) {
	item = reflect.Indirect(item)
	switch item.Kind() {
	case reflect.Invalid:
		s.mark(endMark)
	case reflect.String:
		s.word(item.String())
	case reflect.Struct:
		for _, f := range layoutOf(item.Type()).fields {
			if f.name == "" || keys.Has(f.name) {
				s.typedIdentity(item.Field(f.index), keys)
			}
		}
	default:
		s.literal(item.Interface())
	}
}

// absent stands for a value that decoded JSON lacks, where nil is a null.
type absent struct{}

// loose adds the change between two values of decoded JSON. Even what is the same in
// both is described, since it may not fit the schema.
func (s *shape) loose(a, b any) {
	s.text = append(s.text, kindOf(a), kindOf(b))
	mapA, _ := a.(map[string]any)
	mapB, _ := b.(map[string]any)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case mapA != nil || mapB != nil:
		s.looseMaps(mapA, mapB)
		fallthrough
	case listA != nil || listB != nil:
		s.looseLists(listA, listB)
	default:
		s.flags(a == b)
	}
}

func (s *shape) looseMaps(a, b map[string]any) {
	keys := slices.AppendSeq(slices.AppendSeq(make([]string, 0, len(a)+len(b)), maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		x, inA := a[key]
		y, inB := b[key]
		if !inA {
			x = absent{}
		} else if !inB {
			y = absent{}
		}
		s.word(key)
		s.loose(x, y)
	}
	s.mark(endMark)
}

func (s *shape) looseLists(a, b []any) {
	for i := range max(len(a), len(b)) {
		var x, y any = absent{}, absent{}
		var itemA, itemB reflect.Value
		if i < len(a) {
			x, itemA = a[i], reflect.ValueOf(&a[i])
		}
		if i < len(b) {
			y, itemB = b[i], reflect.ValueOf(&b[i])
		}
		if !s.identity(itemA, itemB, s.looseIdentity) {
			s.literal(a, b)
			break
		}
		s.loose(x, y)
	}
	s.mark(endMark)
}

func (s *shape) looseIdentity(pointer reflect.Value) {
	item := pointer.Elem().Interface()
	fields, ok := item.(map[string]any)
	if text, isText := item.(string); isText {
		s.word("=" + text)
	} else if !ok {
		s.literal(item)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if text, ok := fields[key].(string); ok && s.keys.all.Has(key) {
			s.word(key + "=" + text)
		} else if s.keys.all.Has(key) {
			s.literal(key, fields[key])
		}
	}
}

func kindOf(value any) byte {
	if value == nil {
		return math.MaxUint8
	}
	return byte(reflect.TypeOf(value).Kind())
}
