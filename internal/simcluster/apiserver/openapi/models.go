package openapi

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// models collects named schemas. Those of built-in kinds are read off their Go
// types, which know all but which fields are required.
type models struct {
	schemas map[string]*spec.Schema
	v3      bool
}

func object() *spec.Schema { return new(spec.Schema).Typed("object", "") }

func (m models) add(t *resource.Type) {
	var name string
	if t.Custom == nil {
		name = m.define(reflect.TypeOf(t.New()).Elem())
	} else {
		domain := strings.Split(t.Group, ".")
		slices.Reverse(domain)
		name = strings.Join(append(domain, t.Version, t.GVK().Kind), ".")
		// Version 2 cannot express every structural schema.
		m.schemas[name] = object()
		if m.v3 {
			m.schemas[name] = t.Custom.OpenAPI()
		}
	}
	m.schemas[name].AddExtension(kindExtension, []map[string]string{kindOf(t)})
}

// scalar is a struct, such as a Quantity, that is not an object in JSON.
type scalar interface {
	OpenAPISchemaType() []string
	OpenAPISchemaFormat() string
}

// define adds the schema of a struct, and returns its name.
func (m models) define(t reflect.Type) string {
	name := util.ToRESTFriendlyName(t.PkgPath() + "." + t.Name())
	if m.schemas[name] != nil {
		return name
	}
	s := object()
	m.schemas[name] = s
	if value, ok := reflect.New(t).Interface().(scalar); ok {
		s.Type, s.Format = value.OpenAPISchemaType(), value.OpenAPISchemaFormat()
		return name
	}
	s.Description = documentation(t)[""]
	m.addFields(s, t)
	return name
}

func documentation(t reflect.Type) map[string]string {
	if documented, ok := reflect.New(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return documented.SwaggerDoc()
	}
	return nil
}

func (m models) addFields(s *spec.Schema, t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			m.addFields(s, field.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		property := m.schemaOf(field.Type)
		// In version 3, a reference may have nothing beside it.
		if m.v3 && property.Ref.String() != "" {
			property = new(spec.Schema).WithAllOf(*property)
		}
		property.Description = documentation(t)[name]
		if strategy := field.Tag.Get("patchStrategy"); strategy != "" {
			property.AddExtension("x-kubernetes-patch-strategy", strategy)
		}
		if key := field.Tag.Get("patchMergeKey"); key != "" {
			property.AddExtension("x-kubernetes-patch-merge-key", key)
		}
		s.SetProperty(name, *property)
	}
}

func (m models) schemaOf(t reflect.Type) *spec.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return m.schemaOf(t.Elem())
	case reflect.Struct:
		if m.v3 {
			return spec.RefSchema("#/components/schemas/" + m.define(t))
		}
		return spec.RefSchema("#/definitions/" + m.define(t))
	case reflect.Map:
		return spec.MapProperty(m.schemaOf(t.Elem()))
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return spec.StrFmtProperty("byte")
		}
		return spec.ArrayProperty(m.schemaOf(t.Elem()))
	case reflect.Bool:
		return spec.BoolProperty()
	case reflect.Int32:
		return spec.Int32Property()
	case reflect.Int64:
		return spec.Int64Property()
	case reflect.Float64:
		return spec.Float64Property()
	default:
		return spec.StringProperty()
	}
}
