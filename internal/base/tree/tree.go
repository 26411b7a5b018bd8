// Package tree edits JSON values by path.
package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Map and List are JSON's objects and arrays. Whole numbers in them are int64.
type (
	Map  = map[string]any
	List = []any
)

// From returns a Go value as JSON has it.
func From(value any) (result any) {
	text, err := json.Marshal(value)
	if err == nil {
		err = kjson.Unmarshal(text, &result)
	}
	if err != nil {
		panic(fmt.Sprintf("a %T has no JSON form: %v", value, err))
	}
	return result
}

// Clone returns a deep copy.
func Clone[T any](value T) T {
	clone, _ := runtime.DeepCopyJSONValue(value).(T)
	return clone
}

// Equal is reflect.DeepEqual, several times faster, but that an empty map or list
// equals a nil one.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Map:
		b, ok := b.(Map)
		return ok && maps.EqualFunc(a, b, Equal)
	case List:
		b, ok := b.(List)
		return ok && slices.EqualFunc(a, b, Equal)
	case string, int64, bool, nil:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}

// Keys returns a map's keys in order.
func Keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Path leads into a value, by keys and by indexes in decimal.
type Path []string

// To returns a longer path.
func (p Path) To(keys ...string) Path { return slices.Concat(p, keys) }

// At returns the path of a list's item.
func (p Path) At(index int) Path { return p.To(strconv.Itoa(index)) }

// Parent is the path without its Last key.
func (p Path) Parent() Path { return p[:max(len(p)-1, 0)] }

// Last is the key that ends the path, or "".
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

var escape, unescape = strings.NewReplacer("~", "~0", "/", "~1"), strings.NewReplacer("~1", "/", "~0", "~")

// Pointer writes the path as JSON Patch does.
func (p Path) Pointer() (pointer string) {
	for _, key := range p {
		pointer += "/" + escape.Replace(key)
	}
	return pointer
}

// FromPointer is the inverse of Pointer.
func FromPointer(pointer string) (p Path) {
	for _, key := range strings.Split(pointer, "/")[1:] {
		p = append(p, unescape.Replace(key))
	}
	return p
}

// String gives .spec.roles[0].size.
func (p Path) String() (text string) {
	for _, key := range p {
		if _, err := strconv.Atoi(key); err == nil || strings.ContainsAny(key, "./*") {
			text += "[" + key + "]"
		} else {
			text += "." + key
		}
	}
	return text
}

// Get returns the value at a path, or nil.
func Get(value any, path ...string) any {
	for _, key := range path {
		switch v := value.(type) {
		case Map:
			value = v[key]
		case List:
			i, ok := index(key, len(v))
			if !ok {
				return nil
			}
			value = v[i]
		default:
			return nil
		}
	}
	return value
}

// As returns the value at a path if it is a T, and otherwise T's zero.
func As[T any](value any, path ...string) T {
	result, _ := Get(value, path...).(T)
	return result
}

func index(key string, length int) (int, bool) {
	i, err := strconv.Atoi(key)
	return i, err == nil && i >= 0 && i < length
}

// Set puts a value at a path, making the maps on the way. An index past a list's
// end appends.
func Set(root Map, path Path, value any) { set(root, path, value) }

func set(into any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, ok := into.(List); ok {
		i, ok := index(path[0], len(list))
		if !ok {
			list, i = append(list, nil), len(list)
		}
		list[i] = set(list[i], path[1:], value)
		return list
	}
	m, _ := into.(Map)
	if m == nil {
		m = Map{}
	}
	m[path[0]] = set(m[path[0]], path[1:], value)
	return m
}

// Append adds an item to the list at a path, which need not exist.
func Append(root Map, path Path, item any) { Set(root, path, append(As[List](root, path...), item)) }

// Remove takes out a field or an item, if it is there.
func Remove(root Map, path Path) {
	switch parent := Get(root, path.Parent()...).(type) {
	case Map:
		delete(parent, path.Last())
	case List:
		if i, ok := index(path.Last(), len(parent)); ok {
			Set(root, path.Parent(), slices.Delete(slices.Clone(parent), i, i+1))
		}
	}
}

// Walk visits a value and then, if visit returns true, what is in it, in order.
func Walk(value any, visit func(Path, any) bool) { walk(nil, value, visit) }

func walk(path Path, value any, visit func(Path, any) bool) {
	if !visit(path, value) {
		return
	}
	switch v := value.(type) {
	case Map:
		for _, key := range Keys(v) {
			walk(path.To(key), v[key], visit)
		}
	case List:
		for i, item := range v {
			walk(path.At(i), item, visit)
		}
	}
}

// MapStrings returns a copy of a value with each string in it changed, in order.
func MapStrings(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case Map:
		changed := Map{}
		for _, key := range Keys(v) {
			changed[key] = MapStrings(v[key], change)
		}
		return changed
	case List:
		changed := make(List, len(v))
		for i, item := range v {
			changed[i] = MapStrings(item, change)
		}
		return changed
	}
	return value
}
