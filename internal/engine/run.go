package engine

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
)

// Options say what runs, and how it is judged. sim.Options describes each.
type Options struct {
	Releases     []*Release
	Declarations []declare.Declaration
	Waivers      []check.Waiver
	Checks       []string
	Pods         []answer.Rule

	Seed    uint64
	Choices []byte
	Faults  bool

	Cluster       live.Provider
	Log, Progress io.Writer
	Patience      time.Duration
	Quiet         time.Duration
	Repeat        int
}

// Run performs a scenario and judges it. The error is for bad input, or for ctx
// ending; whatever the operator does is in the Result.
func Run(ctx context.Context, s *scenario.Scenario, o Options) (*Result, error) {
	p, err := newPlan(ctx, s, o)
	if err != nil {
		return nil, err
	}
	result, err := p.reachVerdict(ctx)
	if err == nil {
		err = p.discountStandIns(ctx, result)
	}
	if err != nil || !p.worthReplaying(result) {
		return result, err
	}
	result.Replay, err = p.replay(ctx, result)
	return result, err
}

// RunSeeds runs a scenario under so many seeds, from o.Seed up, until one does not pass.
// It returns the last run, and how many there were. each is told of every run.
func RunSeeds(ctx context.Context, s *scenario.Scenario, o Options, seeds int, each func(*Result) error) (last *Result, runs int, err error) {
	for runs < seeds {
		if last, err = Run(ctx, s, o); err != nil {
			return nil, runs, err
		}
		runs++
		if err := each(last); err != nil || last.Verdict != Passed {
			return last, runs, err
		}
		o.Seed++
	}
	return last, runs, nil
}

// Shortcuts are what a run may leave out if it is one of a search's many.
type Shortcuts struct {
	// Screen lets a twin be one install in place of two, if the release's first twin
	// shows how its pods vary from one install to the next. A run with findings is then
	// judged again, with both.
	Screen bool
	// Sample does without evidence for each object. The search earns its pass with other runs.
	Sample bool
	// Replay is the opposite of a shortcut: no twin of an earlier run is used, since one
	// that went wrong would make a finding seem to repeat.
	Replay bool
}

// Try is Run for a search. It does not replay findings, since a search replays only what
// it has shrunk.
func Try(ctx context.Context, s *scenario.Scenario, o Options, shortcuts Shortcuts) (*Result, error) {
	p, err := newPlan(ctx, s, o)
	if err != nil {
		return nil, err
	}
	p.shortcuts, p.searching = shortcuts, true
	return p.reachVerdict(ctx)
}

// reachVerdict performs the scenario once, and again where once shows too little.
func (p *plan) reachVerdict(ctx context.Context) (*Result, error) {
	if unfit, err := p.prepareCluster(ctx); unfit != nil || err != nil {
		return unfit, err
	}
	result, err := p.perform(ctx)
	if err != nil {
		return nil, err
	}
	if p.commands && p.onWallClock() && slices.ContainsFunc(result.Findings, needsConfirmation) {
		return p.confirm(ctx, result)
	}
	return result, nil
}

func needsConfirmation(f finding.Finding) bool { return f.NeedsConfirmation }
