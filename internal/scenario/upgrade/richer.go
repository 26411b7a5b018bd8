package upgrade

import (
	_ "embed"
	"maps"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

type properties = apiextensionsv1.JSONSchemaProps

// trait is a field that richer variants have.
type trait struct {
	Names  []string `json:"names"`
	Marker string   `json:"marker"`
	In     place    `json:"in"`
	Value  any      `json:"value"`
}

// place is what an object within a sample is recognised as.
type place string

const (
	podSpec   place = "pod"
	container place = "container"
)

//go:embed traits.yaml
var traitsFile []byte

var traits = sync.OnceValue(func() (all []trait) {
	text, err := yaml.YAMLToJSON(traitsFile)
	utilruntime.Must(err)
	utilruntime.Must(json.Unmarshal(text, &all))
	return all
})

// richer returns a sample with every trait that it has a place for, and that is
// accepted; or nil if there is none. schema is that of its spec.
func richer(sample *unstructured.Unstructured, schema properties, accepted func(*unstructured.Unstructured) bool) *unstructured.Unstructured {
	try := func(chosen traitSet) *unstructured.Unstructured {
		rich := sample.DeepCopy()
		chosen.enrich(rich.Object["spec"], schema, "", nil)
		if reflect.DeepEqual(rich, sample) || !accepted(rich) {
			return nil
		}
		return rich
	}
	richest := try(traits())
	if richest != nil {
		return richest
	}
	var chosen traitSet
	for _, t := range traits() {
		if rich := try(append(chosen, t)); rich != nil {
			richest, chosen = rich, append(chosen, t)
		}
	}
	return richest
}

// specSchema is empty for a built-in kind, whose version is nil.
func specSchema(version *apiextensionsv1.CustomResourceDefinitionVersion) properties {
	if version == nil || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return properties{}
	}
	return version.Schema.OpenAPIV3Schema.Properties["spec"]
}

type traitSet []trait

// enrich works on the objects that the sample has, and adds none of its own for
// traits to go in. volumes are those that there are to mount.
func (chosen traitSet) enrich(value any, schema properties, at place, volumes tree.List) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			chosen.enrich(item, itemsOf(schema), at, volumes)
		}
	}
	fields, _ := value.(map[string]any)
	if fields == nil {
		return
	}
	if _, has := fields["containers"].([]any); has {
		at = podSpec
	}
	// Init containers may not have probes.
	inner := slices.DeleteFunc(slices.Collect(maps.Keys(fields)), func(name string) bool { return name == "initContainers" })
	for _, t := range chosen {
		for i, name := range t.Names {
			_, marked := itemsOf(schema.Properties[name]).Properties[t.Marker]
			inItsPlace := at == "" || at == t.In
			fitsSchema := marked && inItsPlace
			// With no schema to go by, the first of its names will do.
			fitsAnything := len(schema.Properties) == 0 && at == t.In && i == 0
			if !fitsSchema && !fitsAnything {
				continue
			}
			value := fitted(runtime.DeepCopyJSONValue(t.Value), schema.Properties[name])
			switch name {
			case "volumes":
				volumes = tree.As[tree.List](value)
			case "volumeMounts":
				value = mountsOf(volumes, tree.As[tree.List](value))
			}
			if len(tree.As[tree.List](value))+len(tree.As[tree.Map](value)) > 0 {
				fields[name] = with(fields[name], value)
			}
		}
	}
	for _, name := range inner {
		within := place("")
		if name == "containers" {
			within = container
		}
		chosen.enrich(fields[name], schema.Properties[name], within, volumes)
	}
}

func mountsOf(volumes, mounts tree.List) tree.List {
	return slices.DeleteFunc(mounts, func(mount any) bool {
		return !slices.ContainsFunc(volumes, func(volume any) bool { return tree.Get(volume, "name") == tree.Get(mount, "name") })
	})
}

// fitted leaves out each item or field of a trait that the schema has no place for in whole. Some
// CRDs have their own, smaller pod types, and the cluster would keep an invalid remnant.
func fitted(value any, schema properties) any {
	if items, isList := value.([]any); isList {
		return slices.DeleteFunc(items, func(item any) bool { return !hasPlace(item, itemsOf(schema)) })
	}
	maps.DeleteFunc(tree.As[tree.Map](value), func(name string, field any) bool { return !hasPlace(tree.Map{name: field}, schema) })
	return value
}

// hasPlace is true of anything for a schema that names no fields.
func hasPlace(value any, schema properties) bool {
	for _, item := range tree.As[tree.List](value) {
		if !hasPlace(item, itemsOf(schema)) {
			return false
		}
	}
	for name, field := range tree.As[tree.Map](value) {
		inner, known := schema.Properties[name]
		isPruned := len(schema.Properties) > 0 && !known
		if isPruned || !hasPlace(field, inner) {
			return false
		}
	}
	return true
}

// with adds to a list, and otherwise keeps what the sample has.
func with(old, value any) any {
	list, isList := old.([]any)
	if more, ok := value.([]any); ok && isList {
		return append(list, more...)
	}
	if old != nil {
		return old
	}
	return value
}

// itemsOf returns the schema of a list's items, and any other schema as it is.
func itemsOf(schema properties) properties {
	if schema.Items != nil && schema.Items.Schema != nil {
		return *schema.Items.Schema
	}
	return schema
}
