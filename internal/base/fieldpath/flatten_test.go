package fieldpath_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
)

func TestDiff(t *testing.T) {
	flatten := func(text string) fieldpath.Fields {
		var content map[string]any
		if err := yaml.Unmarshal([]byte(text), &content); err != nil {
			t.Fatal(err)
		}
		return fieldpath.Flatten(content)
	}
	for _, c := range []struct{ before, after, want string }{
		{"{a: 1, b: 2}", "{b: 2, a: 1}", ""},
		{"{labels: {example.com/x: a}}", "{labels: {example.com/x: b}}", ".labels[example.com/x] a b"},
		{"{args: [a]}", "{args: [a, b]}", `.args ["a"] ["a","b"]`},
		{"{env: [{name: B}, {name: C}]}", "{env: [{name: A}, {name: B}, {name: C}]}", ".env[A].name  A"},
		{"{env: [{name: A}, {name: B}]}", "{env: [{name: B}, {name: A}]}", ".env[order] A, B B, A"},
		{"{ports: [{port: 1}]}", "{ports: [{port: 2}]}", ".ports[0].port 1 2"},
		{"{resources: {cpu: 1}}", "{resources: {}}", ".resources.cpu 1 "},
		{"{a: 1}", "{a: 1, emptyDir: {}}", ".emptyDir  {}"},
		{"{a: 1, time: null}", "{a: 1}", ".time null "},
	} {
		var got []string
		for _, change := range fieldpath.Diff(flatten(c.before), flatten(c.after)) {
			got = append(got, fmt.Sprint(change.Path, " ", change.Old.Text, " ", change.New.Text))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
