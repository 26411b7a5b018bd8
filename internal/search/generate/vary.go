package generate

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/scenario/prerequisite"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// longest is how many steps a scenario may have and still be added to.
const longest = 8

// Tried is a scenario, and what its run showed.
type Tried struct {
	Draft draft.Draft       `json:"draft"`
	Seen  coverage.Sighting `json:"seen"`
}

// Surveys returns the plainest scenario for each release, oldest first: install
// the samples, and change their images.
func (s *Space) Surveys() (surveys []draft.Draft) {
	for _, r := range s.releases {
		t := s.newStory(&choice.Stream{})
		for _, alternatives := range s.samples {
			t.objects = append(t.objects, alternatives[0])
		}
		t.release = r
		t.install()
		for _, o := range t.subjects() {
			if s.permits("images") {
				t.change(o, (*story).newImages)
			}
		}
		surveys = append(surveys, t.Draft)
	}
	return surveys
}

// Smallest returns the scenario that only installs the samples, with few pods.
func (s *Space) Smallest() draft.Draft {
	t := s.newStory(&choice.Stream{})
	t.chooseObjects()
	t.install()
	return t.Draft
}

// Learn takes the runs of the Surveys, which tell what there is to upset.
func (s *Space) Learn(surveys []Tried) {
	for i, r := range s.releases {
		r.survey, r.changes = surveys[i].Seen, changesAfterInstall(surveys[i])
	}
	if seen := s.newest().survey; seen.NodeEach {
		// That leaves room to scale up, and for a second object.
		s.nodes = prerequisite.MoreNodes(s.nodes, 3*seen.Pods)
	}
}

// Lags returns a step to delay each watch by longer than a pod takes to start.
func (s *Space) Lags() (lags []draft.Step) {
	for _, watch := range s.newest().survey.Watches {
		lags = append(lags, draft.Step{Kind: "delay", Value: tree.Map{"watch": watch, "by": s.seconds(10)}})
	}
	return lags
}

// Sweep returns the scenarios that each fail one request of a run, in each way
// that it can fail. Those of each step's first requests come first.
func (s *Space) Sweep(t Tried) (sweep []draft.Draft) {
	if !s.permits(requestFaults) {
		return nil
	}
	const most = 50
	for skip := range most {
		for _, r := range t.Seen.Requests {
			for _, as := range failures(r) {
				if skip < r.Count && r.Step <= len(t.Draft.Steps) {
					sweep = append(sweep, aim(t.Draft, r, skip, as))
				}
			}
		}
	}
	return sweep
}

// CrashesIn returns the scenarios in which the operator dies halfway through an edit of a run: just
// after each sort of change that it did not make for the survey's new image, and that the survey's
// Sweep therefore never reaches. Each ends with that edit, since a later one could repair the harm.
func (s *Space) CrashesIn(t Tried) (crashes []draft.Draft) {
	if !s.permits(requestFaults) {
		return nil
	}
	for _, r := range changesAfterInstall(t) {
		step := t.Draft.Steps[r.Step-1]
		isEdit := slices.Contains([]string{"apply", "patch", "scale"}, step.Kind)
		swept := slices.ContainsFunc(s.newest().changes, func(o coverage.Request) bool { return o.Verb == r.Verb && o.Resource == r.Resource })
		if isEdit && !swept {
			upToEdit := t.Draft.Replace(r.Step, len(t.Draft.Steps))
			crashes = append(crashes, aim(upToEdit, r, r.FirstChange-1, fault.Crash))
		}
	}
	return crashes
}

func changesAfterInstall(t Tried) []coverage.Request {
	return slices.DeleteFunc(slices.Clone(t.Seen.Requests), func(r coverage.Request) bool {
		return r.FirstChange == 0 || r.Step <= t.Draft.Install()+1 || r.Step > len(t.Draft.Steps)
	})
}

func failures(r coverage.Request) []fault.Outcome {
	if r.Writes() {
		return []fault.Outcome{fault.Crash, fault.LostReply, fault.Error}
	}
	return []fault.Outcome{fault.Error}
}

// setbacks are the failures that only ask for another try, and so are left out of a Sweep.
func setbacks(r coverage.Request) []fault.Outcome {
	if r.Verb == "update" {
		return []fault.Outcome{fault.Conflict, fault.Throttled, fault.Timeout}
	}
	return []fault.Outcome{fault.Throttled, fault.Timeout}
}

// aim fails a request that a run made, just before the step that led to it.
func aim(d draft.Draft, r coverage.Request, skip int, as fault.Outcome) draft.Draft {
	rule := tree.From(fault.Rule{Verb: r.Verb, Resource: r.Resource, Skip: skip, As: as})
	return d.Replace(r.Step-1, r.Step-1, draft.Step{Kind: "fail", Value: rule, Hurried: true})
}

// Vary writes a scenario from one that was tried. With zeros, it is the same.
func (s *Space) Vary(t Tried, c *choice.Stream) draft.Draft {
	requests := slices.DeleteFunc(slices.Clone(t.Seen.Requests), func(r coverage.Request) bool { return r.Step > len(t.Draft.Steps) })
	when := func(possible bool, weight int) int {
		if !possible {
			return 0
		}
		return weight
	}
	u := s.newStory(c)
	switch c.Weighted(
		6,
		when(len(requests) > 0 && s.permits(requestFaults), 2),
		when(s.permits(schedules), 1),
		when(len(t.Seen.Claims) > 0 && s.permits(storage) && s.permits("recreation"), 6),
	) {
	case 1:
		r := choice.Of(c, requests...)
		return aim(t.Draft, r, c.Pick(r.Count), choice.Of(c, append(failures(r), setbacks(r)...)...))
	case 2:
		steps := slices.DeleteFunc(slices.Clone(t.Draft.Steps), func(step draft.Step) bool { return step.Kind == "schedule" })
		return t.Draft.Replace(0, len(t.Draft.Steps), slices.Insert(steps, 0, u.scheduleStep())...)
	case 3:
		u.retell(t.Draft, len(t.Draft.Steps))
		u.claims = t.Seen.Claims
		u.moveClaim()
	default:
		u.retell(t.Draft, min(len(t.Draft.Steps)-c.Pick(3), longest))
		u.chooseFeatures()
		if u.hurries() && c.OneIn(2) {
			u.hurry()
		}
		u.act(c.Weighted(1, 8, 6, 3))
	}
	return u.Draft
}

// retell takes up a scenario after so many steps, or else after its install.
func (s *story) retell(d draft.Draft, steps int) {
	s.Kubernetes, s.version = d.Kubernetes, d.Kubernetes
	for i, step := range d.Steps {
		if i < steps || !s.installed() {
			s.add(step)
		}
	}
}
