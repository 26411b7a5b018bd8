package generate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// sayTheSame makes a write that asks for no other pods.
func (s *story) sayTheSame() {
	s.withSubject(func(o tree.Map) {
		if s.OneIn(5) {
			s.add(draft.Apply(o))
			return
		}
		s.change(o, choice.Of[edit](s.Stream, (*story).annotate, (*story).writeOutPodDefault, (*story).writeOutSchemaDefault, (*story).respell))
	})
}

func (s *story) annotate(o tree.Map) {
	tree.Set(o, tree.Path{"metadata", choice.Of(s.Stream, "annotations", "labels"), "example.com/note"}, s.word())
}

func (s *story) writeOutPodDefault(o tree.Map) {
	specs := podSpecs(o)
	if len(specs) == 0 {
		return
	}
	spec := choice.Of(s.Stream, specs...)
	written := tree.As[tree.Map](o, spec...)
	var template corev1.PodTemplateSpec
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &template.Spec) != nil {
		return
	}
	kinds.DefaultPodTemplate(&template, kinds.DefaultVersion)
	defaults := slices.DeleteFunc(tree.Diff(written, tree.As[tree.Map](tree.From(template.Spec))), func(op any) bool {
		path := tree.FromPointer(tree.As[string](op, "path"))
		return tree.Get(written, path...) != nil || !s.accepts(o, spec.To(path...))
	})
	if len(defaults) > 0 {
		tree.Set(o, spec, tree.Patched(written, tree.List{choice.Of(s.Stream, defaults...)}))
	}
}

func (s *story) writeOutSchemaDefault(o tree.Map) {
	_, unset := s.sites(o)
	unset = slices.DeleteFunc(unset, func(p tree.Path) bool { return s.schemaAt(o, p).Default == nil })
	if len(unset) > 0 {
		path := choice.Of(s.Stream, unset...)
		tree.Set(o, path, tree.From(s.schemaAt(o, path).Default))
	}
}

// respell writes a quantity another way: 1Gi as 1073741824, or 1 as 1000m.
func (s *story) respell(o tree.Map) {
	var paths []tree.Path
	tree.Walk(o, func(p tree.Path, _ any) bool {
		inResources := slices.Contains([]string{"limits", "requests"}, p.Parent().Last())
		if inResources && slices.Contains([]string{"cpu", "memory"}, p.Last()) {
			paths = append(paths, p)
		}
		return true
	})
	if len(paths) == 0 {
		return
	}
	path := choice.Of(s.Stream, paths...)
	switch amount, err := resource.ParseQuantity(fmt.Sprint(tree.Get(o, path...))); {
	case err != nil:
	case path.Last() == "cpu":
		tree.Set(o, path, fmt.Sprint(amount.MilliValue(), "m"))
	default:
		tree.Set(o, path, fmt.Sprint(amount.Value()))
	}
}
