package resource

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/util"
)

// layout has a struct's fields, but for managedFields.
type layout struct {
	fields   []layoutField
	byGoName map[string]int
	marshals bool
	// model is the name of its schema.
	model string
}

type layoutField struct {
	index int
	// name is the one in JSON.
	name string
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
			l.fields = append(l.fields, layoutField{field.Index[0], name})
			l.byGoName[field.Name] = field.Index[0]
		}
	}
	layouts.Store(t, l)
	return l
}
