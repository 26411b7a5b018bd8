package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/bubble"
	"github.com/rollcheck/rollcheck/internal/check"
	"github.com/rollcheck/rollcheck/internal/choice"
	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/runner"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/strict"
)

const defaultPatience = 15 * time.Second

// Run performs a scenario and judges it. The error is for bad input, or for ctx
// ending; whatever the operator does is in the Result. It must not be called
// from inside a testing/synctest bubble.
func Run(ctx context.Context, s *Scenario, o Options) (*Result, error) {
	p, err := newPlan(s, o)
	if err != nil {
		return nil, err
	}
	result, err := p.run(ctx)
	if seen := probe.From(ctx); seen != nil && err == nil {
		seen.History, seen.Hung = result.history, result.hung
		return result, nil
	}
	if err != nil || result.Verdict != Findings || result.hung {
		return result, err
	}
	p.Log = nil
	result.Replay, err = p.replay(ctx, result)
	return result, err
}

// plan is a scenario and options that were found to fit together.
type plan struct {
	Options
	story    *scenario.Scenario
	releases []*runner.Release
	judging  check.Config
}

func newPlan(s *Scenario, o Options) (*plan, error) {
	if s == nil || s.story == nil {
		return nil, errors.New("there is no scenario; get one from Load or Parse")
	}
	p := &plan{Options: o, story: s.story}
	p.Patience = cmp.Or(p.Patience, defaultPatience)
	return p, cmp.Or(p.prepareJudging(), p.prepareReleases())
}

func (p *plan) prepareJudging() error {
	var errs []error
	for _, name := range p.Checks {
		p.judging.Only = append(p.judging.Only, string(name))
		errs = append(errs, declare.ValidateCheck(string(name)))
	}
	for _, d := range p.Declarations {
		p.judging.Declarations = append(p.judging.Declarations, d.internal())
		errs = append(errs, d.internal().Validate())
	}
	for _, w := range p.Waivers {
		p.judging.Waivers = append(p.judging.Waivers, w.internal())
		errs = append(errs, w.internal().Validate())
	}
	p.judging.Declarations = append(p.judging.Declarations, p.story.Declarations...)
	p.judging.Waivers = append(p.judging.Waivers, p.story.Waivers...)
	return errors.Join(errs...)
}

// prepareReleases compiles the releases that the scenario installs.
func (p *plan) prepareReleases() error {
	var names []string
	for _, r := range p.Releases {
		if r == nil || slices.Contains(names, r.Name) {
			return errors.New("each of Releases must be set, and have a Name of its own")
		}
		names = append(names, r.Name)
	}
	for _, s := range p.story.Steps {
		wanted, ok := s.Action.(*step.Release)
		if !ok {
			continue
		}
		i := slices.Index(names, wanted.Name)
		if i < 0 {
			return fmt.Errorf("%s:%d: %w", p.story.File, s.Line, strict.Unknown("release", wanted.Name, names))
		}
		release, err := p.Releases[i].compile()
		if err != nil {
			return err
		}
		p.releases = append(p.releases, release)
	}
	return nil
}

func (p *plan) run(ctx context.Context) (*Result, error) {
	config := runner.Config{
		Releases: p.releases, Choices: choice.FromSeed(p.Seed), Seed: p.Seed, Faults: p.Faults, Patience: p.Patience, Log: p.Log,
	}
	if p.Choices != nil {
		config.Choices = choice.FromBytes(p.Choices)
	}
	h, err := runner.Run(ctx, p.story, config)
	judging := p.judging
	judging.Twins = runner.Twins(ctx, p.story, p.releases, p.Patience)
	hang, hung := errors.AsType[*bubble.Hang](err)
	switch {
	case hung:
		// Its twins would hang too, and may want a mutex that it still holds.
		h = append(h, history.Event{At: h[len(h)-1].At, Fact: history.Doubt{Text: hang.Error()}})
		judging.Twins = nil
	case err != nil:
		return nil, err
	}
	result := newResult(p, h, check.Judge(h, judging))
	result.hung = hung
	return result, ctx.Err()
}

// replay tells how far a run with findings can be relied on to repeat. The
// operator's own map order, for one, is not the scheduler's to decide.
func (p *plan) replay(ctx context.Context, first *Result) (*Replay, error) {
	const exact, inexact = 2, 10
	replay := &Replay{Runs: 1, Reproduced: 1}
	for replay.Runs < exact || replay.Difference != "" && replay.Runs < inexact {
		again, err := p.run(ctx)
		if err != nil {
			return nil, err
		}
		replay.Runs++
		if slices.ContainsFunc(again.Findings, func(f Finding) bool { return f.Check == first.Findings[0].Check }) {
			replay.Reproduced++
		}
		replay.Difference = cmp.Or(replay.Difference, history.FirstDifference(first.history, again.history))
		if again.hung {
			break
		}
	}
	return replay, nil
}
