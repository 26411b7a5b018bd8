package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// Index knows where objects were written. It may be nil.
type Index map[*unstructured.Unstructured]source

// source is a node of a file, or text that is parsed if there is a mistake to find.
type source struct {
	file string
	node *yaml.Node
	piece
}

// Add notes that objects were written at a node of a file.
func (x Index) Add(objects []*unstructured.Unstructured, file string, node *yaml.Node) {
	for _, o := range objects {
		x[o] = source{file, node, piece{line: 1}}
	}
}

func (x Index) addText(objects []*unstructured.Unstructured, file string, document piece) {
	for i := 0; x != nil && i < len(objects); i++ {
		x[objects[i]] = source{file: file, piece: document}
	}
}

// UnknownField returns an error for the first field of an object that its kind lacks,
// with the near miss and the place. A custom kind needs its schema.
func (x Index) UnknownField(o *unstructured.Unstructured, custom *apiextensionsv1.JSONSchemaProps) error {
	written := maps.Clone(o.Object)
	delete(written, "status") // A cluster wrote it.
	path, err := unknownField(written, shapeOf(o.GroupVersionKind(), custom))
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s %s, at .%s: %w", o.GetKind(), o.GetName(), strings.Join(path[:len(path)-1], "."), err)
	from, ok := x[o]
	if !ok {
		return err
	}
	if from.node == nil {
		from.node, _ = strict.Parse(from.text) // Without it, the document's first line will do.
	}
	return strict.InFile(from.file, from.locate(&strict.Error{Line: max(lineOf(from.node, path), 1), Err: err}))
}

func unknownField(value any, s shape) (path []string, err error) {
	if s == nil {
		return nil, nil
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if path, err := unknownField(item, s.item()); err != nil {
				return path, err
			}
		}
	case map[string]any:
		fields, closed := s.fields()
		for _, name := range slices.Sorted(maps.Keys(value)) {
			field, known := fields[name]
			if !known && closed {
				return []string{name}, strict.Unknown("field", name, slices.Collect(maps.Keys(fields)))
			} else if !known {
				field = s.item()
			}
			if path, err := unknownField(value[name], field); err != nil {
				return slices.Insert(path, 0, name), err
			}
		}
	}
	return nil, nil
}

// UnknownPath returns an error if a path leads to a field that a kind lacks, with the
// near miss. A custom kind needs its schema.
func UnknownPath(kind schema.GroupVersionKind, custom *apiextensionsv1.JSONSchemaProps, path string) error {
	pattern, err := tree.ParsePattern(path)
	if err != nil {
		return err
	}
	at := shapeOf(kind, custom)
	for _, key := range pattern {
		if at == nil {
			return nil
		}
		fields, closed := at.fields()
		field, known := fields[key]
		switch {
		case known:
			at = field
		case key == tree.Descent, key == tree.Wildcard && len(fields) > 0:
			// It may lead anywhere.
			return nil
		case closed:
			return strict.Unknown("field", key, slices.Collect(maps.Keys(fields)))
		default:
			at = at.item()
		}
	}
	return nil
}

func shapeOf(kind schema.GroupVersionKind, custom *apiextensionsv1.JSONSchemaProps) shape {
	if custom != nil {
		root := *custom
		root.XEmbeddedResource = true
		return schemaShape{&root}
	}
	if builtIn, err := scheme.Scheme.New(kind); err == nil {
		return typeShape{reflect.TypeOf(builtIn)}
	}
	return nil
}

// lineOf finds the last key of a path, through any lists and Lists. It is 0 if there is none.
func lineOf(n *yaml.Node, path []string) int {
	if n == nil {
		return 0
	}
	n = strict.Resolve(n)
	for i, child := range n.Content {
		line := 0
		switch {
		case n.Kind == yaml.SequenceNode:
			line = lineOf(child, path)
		case i%2 == 1:
		case child.Value == path[0] && len(path) == 1:
			line = child.Line
		case child.Value == path[0]:
			line = lineOf(n.Content[i+1], path[1:])
		case child.Value == "items" || child.Value == "<<":
			line = lineOf(n.Content[i+1], path)
		}
		if line > 0 {
			return line
		}
	}
	return 0
}

// shape says what a value may hold. A nil shape allows anything.
type shape interface {
	// fields is closed if no others are allowed.
	fields() (_ map[string]shape, closed bool)
	// item is for what a list holds, and for any other fields.
	item() shape
}

type typeShape struct{ reflect.Type }

func (s typeShape) plain() reflect.Type {
	if s.Kind() == reflect.Pointer {
		return s.Elem()
	}
	return s.Type
}

func (s typeShape) fields() (map[string]shape, bool) {
	fields := map[string]shape{}
	for name, t := range strict.Fields(s.plain()) {
		fields[name] = typeShape{t}
	}
	return fields, len(fields) > 0
}

func (s typeShape) item() shape {
	if t := s.plain(); t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		return typeShape{t.Elem()}
	}
	return nil
}

type schemaShape struct {
	*apiextensionsv1.JSONSchemaProps
}

func (s schemaShape) fields() (map[string]shape, bool) {
	fields := map[string]shape{}
	for name, field := range s.Properties {
		fields[name] = schemaShape{&field}
	}
	if s.XEmbeddedResource {
		fields["apiVersion"], fields["kind"], fields["metadata"] = nil, nil, typeShape{reflect.TypeFor[metav1.ObjectMeta]()}
	}
	return fields, s.Type == "object" && s.AdditionalProperties == nil && !ptr.Deref(s.XPreserveUnknownFields, false)
}

func (s schemaShape) item() shape {
	switch {
	case ptr.Deref(s.XPreserveUnknownFields, false):
	case s.Items != nil && s.Items.Schema != nil:
		return schemaShape{s.Items.Schema}
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return schemaShape{s.AdditionalProperties.Schema}
	}
	return nil
}
