package kinds

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A route leads from one struct type to the fields under it that a version
// drops. It visits no other field, so dropping costs a few microseconds.
type route []turn

// A turn is a struct field that row drops, or that next leads through.
type turn struct {
	index int
	// key is the name in JSON, which is empty if the field is inlined.
	key  string
	row  *fieldRow
	next route
}

func newRoute(t reflect.Type, drops func(*fieldRow) bool, within []reflect.Type) route {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(within, t) {
		return nil
	}
	var r route
	for i := range t.NumField() {
		f := t.Field(i)
		if !f.IsExported() {
			continue
		}
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if row := rowOf(t, f.Name); row != nil && drops(row) {
			r = append(r, turn{index: i, key: key, row: row})
		} else if next := newRoute(f.Type, drops, append(within, t)); next != nil {
			r = append(r, turn{index: i, key: key, next: next})
		}
	}
	return r
}

func rowOf(t reflect.Type, name string) *fieldRow {
	for i := range fieldRows {
		if row := &fieldRows[i]; row.of == t && slices.Contains(row.names, name) {
			return row
		}
	}
	return nil
}

// each visits the fields on the route that are set.
func (r route) each(v reflect.Value, visit func(*fieldRow, reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer:
		r.each(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			r.each(v.Index(i), visit)
		}
	case reflect.Struct:
		for _, t := range r {
			if f := v.Field(t.index); t.row == nil {
				t.next.each(f, visit)
			} else if !f.IsZero() {
				visit(t.row, f)
			}
		}
	}
}

// cut removes the fields on the route from decoded JSON, and returns their paths.
func (r route) cut(path string, v any) (found []string) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			found = append(found, r.cut(path+"["+strconv.Itoa(i)+"]", item)...)
		}
	case map[string]any:
		for _, t := range r {
			switch value, set := v[t.key]; {
			case t.key == "":
				found = append(found, t.next.cut(path, v)...)
			case set && t.row != nil:
				delete(v, t.key)
				found = append(found, path+"."+t.key)
			case set:
				found = append(found, t.next.cut(path+"."+t.key, value)...)
			}
		}
	}
	return found
}

// routes lead to the fields of a type that a version cannot decode, and to
// those behind a feature gate that it has off.
type routes struct{ unknown, disabled route }

type routesKey struct {
	reflect.Type
	version Version
}

var routeCache sync.Map

func routesFor(t reflect.Type, v Version) routes {
	key := routesKey{t, v}
	if r, ok := routeCache.Load(key); ok {
		return r.(routes)
	}
	r := routes{
		unknown:  newRoute(t, func(row *fieldRow) bool { return !v.AtLeast(row.known) }, nil),
		disabled: newRoute(t, func(row *fieldRow) bool { return !v.has(row.feature) }, nil),
	}
	routeCache.Store(key, r)
	return r
}

func dropUnknown[T any](o *T, v Version) {
	routesFor(reflect.TypeFor[T](), v).unknown.each(reflect.ValueOf(o), func(_ *fieldRow, f reflect.Value) { f.SetZero() })
}

// dropDisabled spares what old uses, so that objects outlive a downgrade.
func dropDisabled[T any](o, old *T, v Version) {
	r := routesFor(reflect.TypeFor[T](), v).disabled
	r.each(reflect.ValueOf(o), func(row *fieldRow, f reflect.Value) {
		inUse := false
		r.each(reflect.ValueOf(old), func(oldRow *fieldRow, _ reflect.Value) { inUse = inUse || oldRow == row })
		if !inUse {
			f.SetZero()
		}
	})
}
