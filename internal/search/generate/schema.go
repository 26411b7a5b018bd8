package generate

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
)

// schema is nil where nothing is known.
type schema = apiextensionsv1.JSONSchemaProps

// child returns the schema of a field, a map's value or a list's item.
func child(of *schema, key string) *schema {
	switch {
	case of == nil:
		return nil
	case of.Items != nil:
		return of.Items.Schema
	case of.AdditionalProperties != nil:
		return of.AdditionalProperties.Schema
	}
	if field, ok := of.Properties[key]; ok {
		return &field
	}
	return nil
}

func keepsUnknown(at *schema) bool {
	return at == nil || at.Type == "" || ptr.Deref(at.XPreserveUnknownFields, false)
}

func hasFields(at *schema, names ...string) bool {
	return at != nil && !slices.ContainsFunc(names, func(name string) bool { _, ok := at.Properties[name]; return !ok })
}

func (s *story) schemaAt(o tree.Map, path tree.Path) *schema {
	at := s.release.kinds[typeOf(o)].schema
	for _, key := range path {
		at = child(at, key)
	}
	return at
}

// accepts tells whether the installed CRD has a place for a path.
func (s *story) accepts(o tree.Map, path tree.Path) bool {
	at := s.release.kinds[typeOf(o)].schema
	for _, key := range path {
		if child(at, key) == nil {
			return keepsUnknown(at)
		}
		at = child(at, key)
	}
	return true
}

// inferred is the schema of a value that has none.
func inferred(value any) *schema {
	switch value.(type) {
	case bool:
		return &schema{Type: "boolean"}
	case int64:
		return &schema{Type: "integer"}
	case string:
		return &schema{Type: "string"}
	}
	return nil
}

// conform drops from a value the fields that its schema lacks, and returns nil
// if it is of another type.
func conform(value any, to *schema) any {
	if keepsUnknown(to) {
		return value
	}
	switch v := value.(type) {
	case tree.Map:
		if to.Type != "object" {
			return nil
		}
		for key := range v {
			v[key] = conform(v[key], child(to, key))
			if v[key] == nil || child(to, key) == nil {
				delete(v, key)
			}
		}
	case tree.List:
		for i := range v {
			v[i] = conform(v[i], child(to, ""))
			if v[i] == nil || to.Type != "array" {
				return nil
			}
		}
	default:
		if is := inferred(v); is == nil || is.Type != to.Type {
			return nil
		}
	}
	return value
}

// deepest bounds how far optional fields are filled.
const deepest = 3

// value makes up a value for a field of that name, or returns nil if it knows
// none that is likely to be accepted.
func (s *story) value(name string, of *schema, depth int) any {
	if of == nil {
		return nil
	}
	if len(of.Enum) > 0 {
		return tree.From(choice.Of(s.Stream, of.Enum...))
	}
	if known := conform(s.wellKnown(name, of), of); known != nil {
		return known
	}
	switch {
	case of.XIntOrString:
		return choice.Of[any](s.Stream, int64(1), int64(2), int64(0), "50%")
	case of.Type == "boolean":
		return s.Pick(2) == 0
	case of.Type == "integer" || of.Type == "number":
		return s.number(name, of)
	case of.Type == "string":
		return s.text(name, of)
	case of.Type == "array":
		if item := s.value(strings.TrimSuffix(name, "s"), child(of, ""), depth); item != nil {
			return tree.List{item}
		}
	case of.AdditionalProperties != nil:
		if entry := s.value(name, child(of, ""), depth+1); entry != nil {
			return tree.Map{s.word(): entry}
		}
	case len(of.Properties) > 0:
		return s.fields(of, depth)
	}
	return nil
}

func (s *story) fields(of *schema, depth int) any {
	o := tree.Map{}
	for _, name := range tree.Keys(of.Properties) {
		required := slices.Contains(of.Required, name)
		if !required && (depth >= deepest || !s.OneIn(len(of.Properties)/2) || isServers(name)) {
			continue
		}
		switch value := s.value(name, child(of, name), depth+1); {
		case value != nil:
			o[name] = value
		case required:
			return nil
		}
	}
	return o
}

// isServers is true of the fields of an embedded object that users leave alone.
func isServers(name string) bool {
	return slices.Contains([]string{"status", "apiVersion", "kind", "namespace", "finalizers"}, name)
}

// number stays small, since many a number is a count of pods.
func (s *story) number(name string, of *schema) int64 {
	n := choice.Of[int64](s.Stream, 1, 2, 0, 3)
	switch lower := strings.ToLower(name); {
	case strings.HasSuffix(lower, "port"):
		n += 8080
	case strings.HasSuffix(lower, "seconds"):
		n *= 10
	}
	return within(n, of)
}

func within(n int64, of *schema) int64 {
	if of != nil && of.Minimum != nil {
		least := int64(math.Ceil(*of.Minimum))
		if of.ExclusiveMinimum {
			least++
		}
		n = max(n, least)
	}
	if of != nil && of.Maximum != nil && float64(n) >= *of.Maximum {
		n = int64(*of.Maximum)
		if of.ExclusiveMaximum {
			n--
		}
	}
	return n
}

func (s *story) word() string { return choice.Of(s.Stream, "alpha", "beta", "gamma", "delta") }

// reference matches the names of fields that name something else, which a made-up
// value would not.
var reference = regexp.MustCompile(`(?i)(class|account|secret|scheduler|node|claim|volume|configmap|service)(name)?$|ref$|by$`)

// keyword matches those that take one of a few words, which the schema leaves out.
var keyword = regexp.MustCompile(`(?i)(type|policy|mode|strategy|protocol|operator|effect)$|^when`)

func (s *story) text(name string, of *schema) any {
	if reference.MatchString(name) || keyword.MatchString(name) {
		return nil
	}
	n := 1 + s.Pick(3)
	candidates := []string{s.word(), fmt.Sprint(n), fmt.Sprintf("1.%d.0", n), fmt.Sprint(n, "Gi"), fmt.Sprint(n, "0s"), "/" + s.word()}
	switch lower := strings.ToLower(name); {
	case strings.HasSuffix(lower, "version"):
		candidates = candidates[2:]
	case of.Format == "duration" || strings.HasSuffix(lower, "timeout") || strings.HasSuffix(lower, "interval"):
		candidates = candidates[4:]
	case of.Format != "":
		return nil
	}
	for _, text := range candidates {
		if fits, _ := regexp.MatchString(of.Pattern, text); fits { // The install reports a bad pattern.
			return text
		}
	}
	return nil
}
