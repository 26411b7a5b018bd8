package schemas

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

var update = flag.Bool("update", false, "rewrite the schemas")

type schema = jsonschema.Schema

func closed(fields map[string]*schema) *schema {
	return &schema{Type: "object", Properties: fields, AdditionalProperties: &schema{Not: &schema{}}}
}

// of allows what strict.Decoder does. It leaves Kubernetes' own types open.
func of(t reflect.Type) *schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case kind == reflect.Interface, reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &schema{}
	case kind == reflect.String:
		// A version such as 1.30 needs no quotes.
		return &schema{Types: []string{"string", "number"}}
	case kind == reflect.Bool:
		return &schema{Type: "boolean"}
	case kind == reflect.Slice:
		return &schema{Type: "array", Items: of(t.Elem())}
	case kind == reflect.Map:
		return &schema{Type: "object", AdditionalProperties: of(t.Elem())}
	case kind != reflect.Struct:
		return &schema{Type: "integer"}
	case filepath.Dir(filepath.Dir(t.PkgPath())) == "k8s.io/api":
		return &schema{Type: "object"}
	}
	fields := map[string]*schema{}
	for name, field := range strict.Fields(t) {
		fields[name] = of(field)
	}
	if short, ok := reflect.TypeAssert[strict.Shorthand](reflect.New(t)); ok {
		return &schema{AnyOf: []*schema{fields[short.ShorthandField()].CloneSchemas(), closed(fields)}}
	}
	return closed(fields)
}

func file(title string, version int, s *schema) *schema {
	s.Schema, s.Title, s.Required = "https://json-schema.org/draft/2020-12/schema", title, append(s.Required, "version")
	s.Properties["version"] = &schema{Const: new(any(version))}
	checks := &schema{}
	for _, name := range check.Names() {
		checks.Enum = append(checks.Enum, name)
	}
	s.Properties["waive"].Items.Properties["check"] = checks
	return s
}

func scenarioSchema() *schema {
	steps := closed(map[string]*schema{"settle": {Type: "boolean"}})
	for _, kind := range step.Kinds() {
		action, _ := step.New(kind)
		steps.Properties[kind] = of(reflect.TypeOf(action))
	}
	// One action, with or without settle.
	steps.MinProperties, steps.MaxProperties = new(1), new(2)
	steps.If, steps.Else = &schema{Required: []string{"settle"}}, &schema{MaxProperties: new(1)}
	s := closed(map[string]*schema{
		"name": {Type: "string"}, "cluster": of(reflect.TypeFor[scenario.Cluster]()),
		"declare": of(reflect.TypeFor[[]declare.Declaration]()), "waive": of(reflect.TypeFor[[]check.Waiver]()),
		"pods":  of(reflect.TypeFor[[]answer.Rule]()),
		"steps": {Type: "array", Items: steps, MinItems: new(1)},
	})
	s.Required = []string{"steps"}
	return file("A rollcheck scenario", scenario.FormatVersion, s)
}

func TestSchemas(t *testing.T) {
	for name, c := range map[string]struct {
		schema         *schema
		valid, invalid []string
	}{
		"scenario.v1.json": {
			scenarioSchema(),
			[]string{"../scenarios/*.yaml", "../scenarios/kubernetes/*", "../scenarios/testdata/operator/*", "../sim/testdata/every-fault.yaml"},
			[]string{
				"steps: [release: v1]", "{version: 1, steps: [realease: v1]}", "{version: 1, steps: [{release: v1, kill: a}]}",
				"{version: 1, steps: [expect: {count: many}]}", "{version: 1, steps: [settle: true], waive: [check: crush]}",
			},
		},
		"config.v1.json": {
			file(config.DefaultFile, config.FormatVersion, of(reflect.TypeFor[config.Config]())),
			[]string{"../examples/*/rollcheck.yaml", "../examples/kuberay/fuzz.yaml"},
			[]string{"version: 2", "{version: 1, sample: [a]}", "{version: 1, releases: [{cmd: a}]}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rules := published(t, name, c.schema)
			check := func(text []byte) error {
				var document any
				if err := yaml.Unmarshal(text, &document); err != nil {
					t.Fatal(err)
				}
				return rules.Validate(document)
			}
			for _, pattern := range c.valid {
				files, _ := filepath.Glob(pattern)
				if len(files) == 0 {
					t.Errorf("nothing matches %s", pattern)
				}
				for _, file := range files {
					if text, _ := os.ReadFile(file); check(text) != nil {
						t.Errorf("%s: %v", file, check(text))
					}
				}
			}
			if i := slices.IndexFunc(c.invalid, func(text string) bool { return check([]byte(text)) == nil }); i >= 0 {
				t.Errorf("it accepts %s", c.invalid[i])
			}
		})
	}
}

// published returns the schema in a file, which must be up to date.
func published(t *testing.T, name string, want *schema) *jsonschema.Resolved {
	text, err := json.MarshalIndent(want, "", "  ")
	if text = append(text, '\n'); err == nil && *update {
		err = os.WriteFile(name, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if stored, _ := os.ReadFile(name); string(stored) != string(text) {
		t.Fatalf("run go generate ./schemas:\n%s", cmp.Diff(string(stored), string(text)))
	}
	var read schema
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	rules, err := read.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}
