// Package strict decodes YAML into structs with JSON tags, and explains every
// mistake by its line and the nearest thing that would have been right.
package strict

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Error is a mistake on a line.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error at a node.
func Errorf(at *yaml.Node, format string, args ...any) error {
	return &Error{at.Line, fmt.Errorf(format, args...)}
}

// InFile puts a file's name, and the line if known, in front of an error.
func InFile(name string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		// What was wrapped around it stays.
		before, after, _ := strings.Cut(err.Error(), e.Error())
		return fmt.Errorf("%s:%d: %s%w%s", name, e.Line, before, e.Err, after)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Shorthand is a struct that may be written as the value of one field alone.
type Shorthand interface{ ShorthandField() string }

// Decoder decodes the nodes of one file, within one budget.
type Decoder struct{ values, bytes, depth int }

// Decode fills the value that into points to.
func (d *Decoder) Decode(n *yaml.Node, into any) error {
	value, err := d.value(n, reflect.TypeOf(into))
	if err != nil {
		return err
	}
	text, err := json.Marshal(value)
	if err == nil {
		err = kjson.Unmarshal(text, into)
	}
	if err != nil {
		return &Error{n.Line, err}
	}
	return nil
}

var anything = reflect.TypeFor[any]()

// value turns a node into what JSON would have for a value of type t.
func (d *Decoder) value(n *yaml.Node, t reflect.Type) (any, error) {
	n = Resolve(n)
	if err := d.enter(n); err != nil {
		return nil, err
	}
	defer d.leave()
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		t = anything
	}
	switch kind := t.Kind(); {
	case isNull(n):
		return nil, nil
	case n.Kind == yaml.ScalarNode:
		return d.scalar(n, t)
	case n.Kind == yaml.SequenceNode && (kind == reflect.Slice || t == anything):
		return d.sequence(n, t)
	case n.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map || t == anything):
		return d.mapping(n, t)
	}
	return nil, Errorf(n, "expected %s here", describe(t))
}

func (d *Decoder) scalar(n *yaml.Node, t reflect.Type) (any, error) {
	if short, ok := reflect.TypeAssert[Shorthand](reflect.New(t)); ok {
		value, err := d.value(n, Fields(t)[short.ShorthandField()])
		return map[string]any{short.ShorthandField(): value}, err
	}
	// Taking the text keeps a version such as 1.30 from becoming 1.3.
	if t.Kind() == reflect.String || t == anything && n.ShortTag() == "!!timestamp" {
		return n.Value, nil
	}
	value := reflect.New(t)
	if n.Decode(value.Interface()) != nil || t != anything && n.ShortTag() == "!!float" {
		// Where any value will do, as in a manifest, this may be a Secret's.
		if t == anything {
			return nil, Errorf(n, "this value does not fit its tag; put it in quotes")
		}
		return nil, Errorf(n, "expected %s, not %.40q", describe(t), n.Value)
	}
	return value.Elem().Interface(), nil
}

func (d *Decoder) sequence(n *yaml.Node, t reflect.Type) (any, error) {
	if t != anything {
		t = t.Elem()
	}
	items := make([]any, len(n.Content))
	for i, child := range n.Content {
		var err error
		if items[i], err = d.value(child, t); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (d *Decoder) mapping(n *yaml.Node, t reflect.Type) (any, error) {
	entries, err := d.Entries(n)
	if err != nil {
		return nil, err
	}
	fields, values := Fields(t), map[string]any{}
	for _, e := range entries {
		name, valueType := e.Key.Value, anything
		switch {
		case t.Kind() == reflect.Map:
			valueType = t.Elem()
		case t.Kind() != reflect.Struct:
		case fields[name] == nil:
			return nil, &Error{e.Key.Line, Unknown("field", name, slices.Collect(maps.Keys(fields)))}
		default:
			valueType = fields[name]
		}
		if values[name], err = d.value(e.Value, valueType); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Fields returns the type of each field of a struct, by its name in a file.
func Fields(t reflect.Type) map[string]reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			maps.Copy(fields, Fields(f.Type))
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
	return fields
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "fields and their values"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Interface:
		return "a value"
	default:
		return "a whole number"
	}
}
