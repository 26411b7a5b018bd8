// Package draft holds a scenario as data, for the fuzzer to build, cut and write
// out. What runs is always the written file, so what is saved is what ran.
package draft

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

// Draft is a scenario. Drafts share their steps' values, so none is ever
// changed in place.
type Draft struct {
	// Kubernetes is the version that the cluster starts with, if not the default.
	Kubernetes string `json:"kubernetes,omitempty"`
	// Nodes is nil for the default ones.
	Nodes []cluster.Node `json:"nodes,omitempty"`
	Steps []Step         `json:"steps"`
}

// Step is a step as docs/scenarios.md has it: "Kind: Value".
type Step struct {
	Kind  string `json:"kind"`
	Value any    `json:"value"`
	// Hurried is "settle: false".
	Hurried bool `json:"hurried,omitempty"`
}

// Replace returns the draft with other steps in place of those from i up to j.
func (d Draft) Replace(i, j int, steps ...Step) Draft {
	d.Steps = slices.Concat(d.Steps[:i], steps, d.Steps[j:])
	return d
}

// Objects returns what an apply step applies.
func (s Step) Objects() (objects []tree.Map) {
	if s.Kind != "apply" {
		return nil
	}
	list, ok := s.Value.(tree.List)
	if !ok {
		list = tree.List{s.Value}
	}
	for _, item := range list {
		objects = append(objects, tree.As[tree.Map](item))
	}
	return objects
}

// Apply returns the step that applies objects.
func Apply(objects ...tree.Map) Step {
	if len(objects) == 1 {
		return Step{Kind: "apply", Value: objects[0]}
	}
	list := tree.List{}
	for _, o := range objects {
		list = append(list, o)
	}
	return Step{Kind: "apply", Value: list}
}

// Field returns a field of a step that may also be written as that field alone.
func (s Step) Field(name string) string {
	if text, short := s.Value.(string); short {
		return text
	}
	return tree.As[string](s.Value, name)
}

// Ref is how steps name an object.
func Ref(o tree.Map) string {
	name := tree.As[string](o, "metadata", "name")
	if namespace := tree.As[string](o, "metadata", "namespace"); namespace != "" && namespace != "default" {
		name = namespace + "/" + name
	}
	return tree.As[string](o, "kind") + "/" + name
}

// GroupKind returns an object's kind.
func GroupKind(o tree.Map) schema.GroupKind {
	return schema.FromAPIVersionAndKind(tree.As[string](o, "apiVersion"), tree.As[string](o, "kind")).GroupKind()
}

// Patch returns a patch step's JSON Patch, if it has one.
func (s Step) Patch() tree.List { return tree.As[tree.List](s.Value, "json") }

// Install returns the index of the first step that applies something, or -1.
func (d Draft) Install() int {
	return slices.IndexFunc(d.Steps, func(s Step) bool { return s.Kind == "apply" })
}

// Large tells whether the draft has enough text in it to make a run slow.
func (d Draft) Large() bool {
	const most = 256 << 10
	size := 0
	for _, s := range d.Steps {
		tree.Walk(s.Value, func(_ tree.Path, value any) bool {
			size += len(tree.As[string](value))
			return true
		})
	}
	return size > most
}
