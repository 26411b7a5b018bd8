package resource

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/util"
)

// layout has the indexes and JSON names of a struct's fields, but for managedFields.
type layout struct {
	fields   []int
	names    []string
	byGoName map[string]int
	marshals bool
	// model is the name of its schema.
	model string
}

// layouts maps a reflect.Type to its *layout.
var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{byGoName: map[string]int{}, marshals: reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())}
	if named, ok := reflect.TypeAssert[util.OpenAPIModelNamer](reflect.Zero(t)); ok {
		l.model = named.OpenAPIModelName()
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !l.marshals && name != "managedFields" {
			l.fields, l.names = append(l.fields, field.Index[0]), append(l.names, name)
			l.byGoName[field.Name] = field.Index[0]
		}
	}
	layouts.Store(t, l)
	return l
}
