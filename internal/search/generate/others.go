package generate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// On a real cluster, the operator is not alone with its objects.

// parts returns some of the operator's objects, among those that the survey saw.
func (s *story) parts(fits func(coverage.Part) bool) []coverage.Part {
	return slices.DeleteFunc(slices.Clone(s.release.survey.Parts), func(p coverage.Part) bool { return !fits(p) })
}

// withPart does something to one of those, if there is any.
func (s *story) withPart(fits func(coverage.Part) bool, do func(coverage.Part)) {
	if parts := s.parts(fits); len(parts) > 0 {
		do(choice.Of(s.Stream, parts...))
	}
}

func isWorkload(p coverage.Part) bool {
	return slices.Contains([]string{"StatefulSet", "Deployment", "DaemonSet"}, p.Kind)
}

func isConfig(kind string) bool { return kind == "ConfigMap" || kind == "Secret" }

// keepSamples undoes reduce, so that the operator makes the parts that it made in the survey.
func (s *story) keepSamples() {
	for _, alternatives := range s.samples {
		if len(s.release.survey.Parts) > 0 && s.object(draft.Ref(alternatives[0])) != nil {
			s.put(alternatives[0])
		}
	}
}

// thenRestart often follows with what makes an operator write everything again.
func (s *story) thenRestart() {
	if s.release.name != "" && s.permits("operator-restarts") && s.Pick(2) == 0 {
		s.do("operator", "restart")
	}
}

func (s *story) autoscale() {
	s.withPart(func(p coverage.Part) bool { return p.Busy > 0 }, func(p coverage.Part) {
		s.do("scale", tree.Map{"object": p.Ref, "replicas": int64(p.Busy)})
		s.thenRestart()
	})
}

// restartPart is kubectl rollout restart, of what the operator owns.
func (s *story) restartPart() {
	s.withPart(isWorkload, func(p coverage.Part) {
		s.do("restart", tree.Map{"object": p.Ref})
		s.thenRestart()
	})
}

func (s *story) restartAllParts() {
	workloads := s.parts(isWorkload)
	for _, p := range workloads {
		s.do("restart", tree.Map{"object": p.Ref})
	}
	if len(workloads) > 0 {
		s.thenRestart()
	}
}

func (s *story) deleteEachKindOfPart() {
	deleted := sets.New[string]()
	for _, p := range s.release.survey.Parts {
		if !deleted.Has(p.Kind) {
			deleted.Insert(p.Kind)
			s.do("delete", p.Ref)
		}
	}
}

func (s *story) deletePart() {
	s.withPart(func(coverage.Part) bool { return true }, func(p coverage.Part) {
		if p.Kind == "StatefulSet" && s.OneIn(2) {
			s.do("delete", tree.Map{"object": p.Ref, "propagation": "Orphan"})
		} else {
			s.do("delete", p.Ref)
		}
	})
}

// tagConfig writes only the metadata of a ConfigMap or Secret, the user's or the operator's.
func (s *story) tagConfig() {
	if refs := s.configRefs(); len(refs) > 0 {
		s.tag(choice.Of(s.Stream, refs...))
	}
}

func (s *story) tagAllConfig() {
	if refs := s.configRefs(); len(refs) > 0 {
		s.tag(refs...)
	}
}

func (s *story) configRefs() (refs []string) {
	for _, o := range s.objects {
		if isConfig(typeOf(o).kind) {
			refs = append(refs, draft.Ref(o))
		}
	}
	for _, p := range s.release.survey.Parts {
		if isConfig(p.Kind) {
			refs = append(refs, p.Ref)
		}
	}
	return refs
}

func (s *story) tag(refs ...string) {
	tag := tree.Map{"annotations": tree.Map{fmt.Sprint("backup.example.com/seen-", s.fresh()): "true"}}
	for _, ref := range refs {
		s.do("patch", tree.Map{"object": ref, "merge": tree.Map{"metadata": tag}})
	}
	s.thenRestart()
}

// rewriteResources has admission set an amount in every workload and pod, as a managed cluster
// does. It is one that no edit writes, and it is there from the start.
func (s *story) rewriteResources() {
	if slices.ContainsFunc(s.release.survey.Parts, isWorkload) {
		amounts := tree.Map{"requests": tree.Map{"ephemeral-storage": "1Mi"}}
		s.do("inject", tree.Map{"resources": amounts, "kinds": tree.List{"Deployment", "StatefulSet", "DaemonSet", "Pod"}})
	}
}

// failStartingRead fails one of the reads with which the operator starts.
func (s *story) failStartingRead() {
	reads := slices.DeleteFunc(slices.Clone(s.release.survey.Requests), func(r coverage.Request) bool {
		return r.Step != 1 || r.Writes() || r.Verb == "watch"
	})
	if len(reads) == 0 || s.release.name == "" {
		return
	}
	r := choice.Of(s.Stream, reads...)
	rule := fault.Rule{Verb: r.Verb, Resource: r.Resource, Times: choice.Of(s.Stream, 1, 3), As: choice.Of(s.Stream, fault.Error, fault.Throttled, fault.Timeout)}
	s.add(draft.Step{Kind: "fail", Value: tree.From(rule), Hurried: true})
	s.do("operator", "restart")
}
