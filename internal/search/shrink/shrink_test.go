package shrink

import (
	"context"
	"slices"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

func add(path string, value any) draft.Step {
	return draft.Step{Kind: "patch", Hurried: true, Value: tree.Map{"object": "App/demo", "json": tree.List{tree.Map{"op": "add", "path": path, "value": value}}}}
}

var long = draft.Draft{Kubernetes: "1.32", Steps: []draft.Step{
	{Kind: "schedule", Value: tree.Map{"seed": int64(7), "faults": true}},
	{Kind: "release", Value: "v1"},
	draft.Apply(
		tree.Map{"kind": "ConfigMap", "metadata": tree.Map{"name": "unused"}},
		tree.Map{"kind": "App", "metadata": tree.Map{"name": "demo"}, "spec": tree.Map{
			"replicas": int64(5), "team": "a", "roles": tree.List{tree.Map{"name": "first"}, tree.Map{"name": "second", "size": int64(2)}},
		}}),
	{Kind: "kill", Value: "#0"},
	add("/spec/limit", int64(1)),
	{Kind: "release", Value: tree.Map{"name": "v2", "overlap": "5s"}},
	add("/spec/roles/1/image", "app:2"),
	{Kind: "advance", Value: "1s"},
}}

// buggy is true if, under v2, the second role of an App with a limit and two
// replicas or more gets an image.
func buggy(d draft.Draft) bool {
	var app tree.Map
	var release string
	for _, s := range d.Steps {
		if s.Kind == "release" {
			release = s.Field("name")
		}
		if i := slices.IndexFunc(s.Objects(), func(o tree.Map) bool { return o["kind"] == "App" }); i >= 0 && release != "" {
			app = s.Objects()[i]
		}
		for _, op := range s.Patch() {
			path := tree.FromPointer(tree.As[string](op, "path"))
			if release == "v2" && path.Last() == "image" && tree.As[string](app, path.Parent().To("name")...) == "second" &&
				tree.Get(app, "spec", "limit") != nil && tree.As[int64](app, "spec", "replicas") >= 2 {
				return true
			}
		}
		if app != nil {
			app = tree.Patched(app, s.Patch())
		}
	}
	return false
}

func keepsTeam(before, after tree.Map) bool {
	return tree.Get(before, "spec", "team") == tree.Get(after, "spec", "team")
}

func TestStepsAndManifestsShrinkTogether(t *testing.T) {
	const want = `version: 1
steps:
- release: v2
- apply: {kind: App, metadata: {name: demo}, spec: {limit: 1, replicas: 2, roles: [{name: second}], team: a}}
- patch: {object: App/demo, json: [{op: add, path: /spec/roles/0/image, value: 'app:2'}]}
`
	original := string(long.YAML(""))
	if got := Shrink(t.Context(), long, Test{Holds: buggy, Allows: keepsTeam}).YAML(""); string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if string(long.YAML("")) != original {
		t.Error("the original was changed")
	}
}

func TestAnInterruptKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got := Shrink(ctx, long, Test{Allows: keepsTeam, Holds: func(d draft.Draft) bool {
		if ctx.Err() != nil {
			t.Error("a scenario ran after the interrupt")
		}
		if buggy(d) {
			cancel()
		}
		return buggy(d)
	}})
	if !buggy(got) || len(got.YAML("")) >= len(long.YAML("")) {
		t.Errorf("got:\n%s", got.YAML(""))
	}
}
