package generate

import (
	"reflect"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// Stop is one feature of the tour, and the scenarios that have it alone. They are to be
// tried in order until one has been judged.
type Stop struct {
	Feature string
	Drafts  []draft.Draft
	// Slow is set if a run costs as much as ten.
	Slow bool
}

// tries is how many scenarios a Stop has at most.
const tries = 4

// Tour returns a Stop for each feature that applies to the samples, the slow ones last.
// What one feature can show alone is so found early, and in few steps. survey is the
// newest release's.
func (s *Space) Tour(survey Tried) []Stop {
	var quick, slow []Stop
	for _, f := range features() {
		// A slow feature is not worth its time for checks that it is unlikely to trip.
		skipped := f.slow && len(s.config.Checks) > 0 && !s.aimsAt(f)
		if !s.permits(f.name) || skipped {
			continue
		}
		stop := Stop{Feature: f.name, Drafts: s.draftsOf(f, survey), Slow: f.slow}
		switch {
		case len(stop.Drafts) == 0:
		case f.slow:
			slow = append(slow, stop)
		default:
			quick = append(quick, stop)
		}
	}
	return append(quick, slow...)
}

func (s *Space) draftsOf(f feature, survey Tried) (drafts []draft.Draft) {
	if f.name == requestFaults {
		creates := slices.DeleteFunc(s.Sweep(survey), func(d draft.Draft) bool { return !failsCreate(d) })
		return creates[:min(len(creates), tries)]
	}
	if f.widest != nil {
		wide := f
		wide.acts = f.widest
		if d, has := s.alone(wide, choice.FromSeed(0)); has {
			drafts = append(drafts, d)
		}
	}
	// Seed 0 chooses the plainest of everything. Not every seed finds a place for the feature.
	for seed := uint64(0); seed < 3*tries && len(drafts) < tries; seed++ {
		if d, has := s.alone(f, choice.FromSeed(seed)); has {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

func failsCreate(d draft.Draft) bool {
	return slices.ContainsFunc(d.Steps, func(step draft.Step) bool { return step.Kind == "fail" && step.Field("verb") == "create" })
}

// alone writes a scenario with one feature, and tells whether the feature got into it.
func (s *Space) alone(f feature, c *choice.Stream) (d draft.Draft, has bool) {
	t := s.newStory(c)
	t.on = []feature{f}
	t.chooseObjects()
	plain := tree.Clone(tree.From(t.objects))
	if f.opens != nil {
		f.opens(t)
	}
	opened := len(t.Steps) > 0 || !reflect.DeepEqual(plain, tree.From(t.objects))
	t.install()
	if f.acts == nil {
		if !f.slow {
			t.rollImages()
		}
		return t.Draft, opened
	}
	// What is done to one object many times may spill over to another.
	if f.slow && s.permits("bystanders") {
		t.addBystander()
	}
	if t.tryAct() {
		if f.name == midRollout {
			t.rollImages()
		}
		return t.Draft, true
	}
	// A revert needs an edit to take back.
	t.rollImages()
	has = t.tryAct()
	return t.Draft, has
}

func (s *story) tryAct() bool {
	before := len(s.Steps)
	s.act(1)
	return len(s.Steps) > before
}

func (s *story) rollImages() {
	if s.permits("images") {
		editing((*story).newImages)(s)
	}
}
