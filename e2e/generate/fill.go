// Package generate makes the objects and request sequences that the
// conformance suite sends to a real and a simulated API server.
//
// Objects are built as JSON by walking the k8s.io/api types, so every field is
// reached, including those that a library upgrade adds. samples.yaml says which
// values make sense where.
package generate

import (
	_ "embed"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// Object is a JSON object.
type Object = map[string]any

//go:embed samples.yaml
var samplesYAML []byte

// samples is samples.yaml, which explains each part.
var samples = func() (s struct {
	Always, Rare, Unions []string
	Exclusive            [][]string
	Values               map[string][]any
	Smallest             map[string]Object
}) {
	if err := yaml.UnmarshalStrict(samplesYAML, &s); err != nil {
		panic(err)
	}
	return s
}()

// A source makes all the choices for one script.
type source struct {
	*rand.Rand
	// density is the chance that an optional field is set.
	density float64
	counter int
}

func (s *source) chance(p float64) bool { return s.Float64() < p }

func pick[T any](s *source, from ...T) T { return from[s.IntN(len(from))] }

// fill makes a value of a type. name is "Type.field" if it is a field's value.
func (s *source) fill(t reflect.Type, name string) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for _, key := range []string{name, t.Name()} {
		if values, ok := samples.Values[key]; ok {
			return s.instantiate(pick(s, values...))
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		return s.fillStruct(t)
	case reflect.Slice:
		list := make([]any, pick(s, 1, 1, 1, 2))
		for i := range list {
			list[i] = s.fill(t.Elem(), "")
		}
		return list
	case reflect.Map:
		return Object{pick(s, "a", "b", "c"): s.fill(t.Elem(), ""), pick(s, "c", "d"): s.fill(t.Elem(), "")}
	case reflect.Bool:
		return s.chance(0.5)
	case reflect.String:
		return s.instantiate("x#")
	}
	return int64(1 + s.IntN(5))
}

func (s *source) fillStruct(t reflect.Type) Object {
	o := Object{}
	chosen := s.chooseMembers(t)
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		name := t.Name() + "." + key
		wanted, isMember := chosen[name]
		switch {
		case key == "" && f.Type.Name() != "TypeMeta":
			for key, value := range s.fill(f.Type, name).(Object) {
				o[key] = value
			}
			continue
		case key == "" || key == "status":
			continue
		case isMember:
		case slices.Contains(samples.Rare, name):
			wanted = s.chance(0.02)
		default:
			wanted = !strings.Contains(options, "omit") || slices.Contains(samples.Always, name) || s.chance(s.density)
		}
		if wanted {
			o[key] = s.fill(f.Type, name)
		} else if zero, ok := zeroValues[f.Type.Kind()]; ok && !isMember && s.chance(0.03) {
			o[key] = s.instantiate(zero)
		}
	}
	if repair := repairs[t.Name()]; repair != nil {
		repair(s, o)
	}
	return o
}

// zeroValues are written out now and then, since a server drops them.
var zeroValues = map[reflect.Kind]any{
	reflect.Bool: false, reflect.Int32: int64(0), reflect.String: "", reflect.Slice: []any{}, reflect.Map: Object{}, reflect.Pointer: nil,
}

// chooseMembers picks one of each set of fields that exclude each other.
func (s *source) chooseMembers(t reflect.Type) map[string]bool {
	var members []string
	if slices.Contains(samples.Unions, t.Name()) {
		for f := range t.Fields() {
			key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			members = append(members, t.Name()+"."+key)
		}
	}
	chosen := map[string]bool{}
	for _, group := range append([][]string{members}, samples.Exclusive...) {
		if len(group) == 0 || !strings.HasPrefix(group[0], t.Name()+".") {
			continue
		}
		one := pick(s, group...)
		for slices.Contains(samples.Rare, one) && !s.chance(0.1) {
			one = pick(s, group...)
		}
		for _, name := range group {
			chosen[name] = name == one
		}
	}
	return chosen
}

// instantiate copies a sample, with a new number for each "#".
func (s *source) instantiate(sample any) any {
	switch sample := sample.(type) {
	case Object:
		o := Object{}
		for _, key := range keys(sample) {
			o[key] = s.instantiate(sample[key])
		}
		return o
	case []any:
		list := make([]any, len(sample))
		for i := range sample {
			list[i] = s.instantiate(sample[i])
		}
		return list
	case string:
		if strings.Contains(sample, "#") {
			s.counter++
		}
		if base, ok := strings.CutSuffix(sample, "+#"); ok {
			n, _ := strconv.Atoi(base)
			return int64(n + s.counter)
		}
		return strings.ReplaceAll(sample, "#", strconv.Itoa(s.counter))
	}
	return sample
}
