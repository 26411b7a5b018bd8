// Package shrink cuts a scenario down while something stays true of it. It tries
// the cuts that save a reader most, first.
package shrink

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// Test says which cuts may stay.
type Test struct {
	// Holds runs a scenario. The last that it is true of is the result.
	Holds func(draft.Draft) bool
	// ShowsAfter, if it is not 0, is how many steps are likely to be enough.
	ShowsAfter int
	// Lags are steps that each delay a watch.
	Lags []draft.Step
	// Allows tells whether a manifest may be changed so.
	Allows func(before, after tree.Map) bool
}

type shrinker struct {
	Test
	ctx   context.Context
	best  draft.Draft
	tried map[[sha256.Size]byte]bool
	cuts  int
}

// Shrink returns when no cut holds, or when ctx ends.
func Shrink(ctx context.Context, d draft.Draft, t Test) draft.Draft {
	s := &shrinker{Test: t, ctx: ctx, best: d, tried: map[[sha256.Size]byte]bool{sha256.Sum256(d.YAML("")): true}}
	if t.ShowsAfter > 0 && t.ShowsAfter < len(d.Steps) {
		s.try(d.Replace(t.ShowsAfter, len(d.Steps)))
	}
	for before := -1; before < s.cuts; {
		before = s.cuts
		s.dropObjects()
		s.dropSteps()
		s.explainSchedule()
		s.foldSteps()
		if before == s.cuts {
			s.calm()
			s.trimValues()
		}
	}
	return s.best
}

func (s *shrinker) try(d draft.Draft) bool {
	if s.ctx.Err() != nil || len(d.Steps) == 0 {
		return false
	}
	id := sha256.Sum256(d.YAML(""))
	if s.tried[id] {
		return false
	}
	s.tried[id] = true
	if !s.Holds(d) {
		return false
	}
	s.best = d
	s.cuts++
	return true
}

// dropObjects takes an object out of every step. That makes all later runs quicker.
func (s *shrinker) dropObjects() {
	var refs []string
	for _, step := range s.best.Steps {
		for _, o := range step.Objects() {
			refs = append(refs, draft.Ref(o))
		}
	}
	for _, ref := range slices.Backward(refs) {
		d := s.best.Replace(0, len(s.best.Steps))
		for _, step := range s.best.Steps {
			others := slices.DeleteFunc(step.Objects(), func(o tree.Map) bool { return draft.Ref(o) == ref })
			switch {
			case len(others) > 0:
				step.Value = draft.Apply(others...).Value
			case step.Kind == "apply" || step.Field("object") == ref:
				continue
			}
			d.Steps = append(d.Steps, step)
		}
		if d.Install() >= 0 {
			s.try(d)
		}
	}
}

// dropSteps takes out runs of steps, from long to short and from the end.
func (s *shrinker) dropSteps() {
	for n := len(s.best.Steps) / 2; n > 0; n = min(n-1, max(n/2, 2)) {
		for end := len(s.best.Steps); end >= n; end-- {
			if s.try(s.best.Replace(end-n, end)) || n > 2 {
				end -= n - 1
			}
		}
	}
}

// explainSchedule puts a lag in place of a schedule's seed, which tells a reader
// nothing and means nothing to a real cluster.
func (s *shrinker) explainSchedule() {
	i := slices.IndexFunc(s.best.Steps, func(step draft.Step) bool { return step.Kind == "schedule" })
	if i < 0 {
		return
	}
	d := s.best.Replace(i, i+1)
	for _, lag := range s.Lags {
		for _, at := range []int{d.Install() + 1, d.Install()} {
			if at > 0 && s.try(d.Replace(at, at, lag)) {
				return
			}
		}
	}
}

// foldSteps has the install start with the release or the edit that a later step
// brings.
func (s *shrinker) foldSteps() {
	for i := 1; i < len(s.best.Steps); i++ {
		if d, ok := s.folded(i); ok && s.try(d) {
			i--
		}
	}
}

func (s *shrinker) folded(i int) (draft.Draft, bool) {
	step, without := s.best.Steps[i], s.best.Replace(i, i+1)
	for j, earlier := range slices.Backward(s.best.Steps[:i]) {
		objects := earlier.Objects()
		at := slices.IndexFunc(objects, func(o tree.Map) bool { return draft.Ref(o) == step.Field("object") })
		switch {
		case step.Kind == "release" && earlier.Kind == "release":
			earlier.Value = step.Field("name")
		case step.Kind == "apply" && earlier.Kind == "apply" && !slices.ContainsFunc(step.Objects(), among(objects)):
			earlier.Value = draft.Apply(slices.Concat(step.Objects(), objects)...).Value
		case step.Kind == "patch" && at >= 0 && step.Patch() != nil:
			objects[at] = tree.Patched(objects[at], step.Patch())
			earlier.Value = draft.Apply(objects...).Value
		default:
			continue
		}
		return without.Replace(j, j+1, earlier), true
	}
	return draft.Draft{}, false
}

func among(objects []tree.Map) func(tree.Map) bool {
	return func(o tree.Map) bool {
		return slices.ContainsFunc(objects, func(other tree.Map) bool { return draft.Ref(other) == draft.Ref(o) })
	}
}

// calm goes back to the default cluster, and lets steps settle.
func (s *shrinker) calm() {
	s.try(draft.Draft{Steps: s.best.Steps})
	for i := range slices.Backward(s.best.Steps) {
		step := s.best.Steps[i]
		step.Hurried = false
		s.try(s.best.Replace(i, i+1, step))
	}
}
