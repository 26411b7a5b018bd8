package generate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

func keys(o Object) []string { return slices.Sorted(maps.Keys(o)) }

func clone(o Object) Object { return runtime.DeepCopyJSON(o) }

// child returns nil if there is no object under the key.
func child(o Object, key string) Object {
	c, _ := o[key].(Object)
	return c
}

func ensure(o Object, key string) Object {
	if child(o, key) == nil {
		o[key] = Object{}
	}
	return child(o, key)
}

func children(o Object, key string) (list []Object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		list = append(list, item.(Object))
	}
	return list
}

func drop(o Object, keys ...string) {
	for _, key := range keys {
		delete(o, key)
	}
}

// A place is one field of an object, at any depth.
type place struct {
	// path holds keys and list indexes.
	path   []string
	parent Object
}

func (p place) key() string { return p.path[len(p.path)-1] }

func (p place) value() any { return p.parent[p.key()] }

// pointer is the path as a JSON patch writes it.
func (p place) pointer() string {
	var b strings.Builder
	for _, step := range p.path {
		b.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step))
	}
	return b.String()
}

// places lists every field, in a stable order.
func places(v any, path ...string) (all []place) {
	switch v := v.(type) {
	case Object:
		for _, key := range keys(v) {
			p := place{slices.Concat(path, []string{key}), v}
			all = append(append(all, p), places(v[key], p.path...)...)
		}
	case []any:
		for i, item := range v {
			all = append(all, places(item, slices.Concat(path, []string{strconv.Itoa(i)})...)...)
		}
	}
	return all
}

// find returns the object that holds the last key of path, or nil.
func find(v any, path []string) Object {
	for _, step := range path[:len(path)-1] {
		switch at := v.(type) {
		case Object:
			v = at[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(at) {
				return nil
			}
			v = at[i]
		}
	}
	parent, _ := v.(Object)
	return parent
}
