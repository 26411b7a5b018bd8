package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcheck/rollcheck/internal/bubble"
	"github.com/rollcheck/rollcheck/internal/check"
	"github.com/rollcheck/rollcheck/internal/choice"
	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/live"
	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/runner"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/strict"
	"github.com/rollcheck/rollcheck/internal/upgrade"
)

const defaultPatience = 15 * time.Second

// Run performs a scenario and judges it. The error is for bad input, or for ctx
// ending; whatever the operator does is in the Result. It must not be called
// from inside a testing/synctest bubble.
func Run(ctx context.Context, s *Scenario, o Options) (*Result, error) {
	p, err := newPlan(ctx, s, o)
	if err != nil {
		return nil, err
	}
	if unfit, err := p.prepareCluster(ctx); unfit != nil || err != nil {
		return unfit, err
	}
	result, err := p.run(ctx)
	if err == nil && p.upgrade {
		if longer := upgrade.Prolonged(p.story, result.Doubts); longer != nil {
			p.story = longer
			p.tell("starting over, with Jobs that keep running")
			result, err = p.run(ctx)
		}
	}
	if err == nil && p.commands && slices.ContainsFunc(result.Findings, Finding.mayBeHaste) {
		p.Quiet, p.confirming = patientFactor*p.Quiet, true
		suspect := result.Findings[slices.IndexFunc(result.Findings, Finding.mayBeHaste)]
		p.tell("starting over with waits of %v, to confirm %s: %s", p.Quiet, suspect.Check, suspect.Summary)
		result, err = p.run(ctx)
	}
	if seen := probe.From(ctx); seen != nil && err == nil {
		seen.History, seen.Hung = result.history, result.hung
		return result, nil
	}
	if err != nil || result.Verdict != Findings || result.hung || p.onWall() && p.Repeat <= 0 {
		return result, err
	}
	p.Log = nil
	result.Replay, err = p.replay(ctx, result)
	return result, err
}

// patientFactor is how much longer the waits are in a run that confirms another.
const patientFactor = 8

// mayBeHaste is true of a finding that a command could have caused by being slow.
func (f Finding) mayBeHaste() bool { return f.Check != SpuriousRollout && f.Check != Crash }

// plan is a scenario and options that were found to fit together.
type plan struct {
	Options
	story    *scenario.Scenario
	releases []*runner.Release
	judging  check.Config
	// site is nil in the simulator, and commands is set if the releases are.
	site                *live.Site
	commands            bool
	upgrade, confirming bool
	began               time.Time
}

func newPlan(ctx context.Context, s *Scenario, o Options) (*plan, error) {
	if s == nil || s.story == nil {
		return nil, errors.New("there is no scenario; get one from Load or Parse")
	}
	p := &plan{Options: o, story: s.story}
	p.Patience, p.Quiet = cmp.Or(p.Patience, defaultPatience), cmp.Or(p.Quiet, runner.DefaultQuiet)
	p.upgrade, p.judging.Legs = s.upgrade, s.upgrade
	p.Progress, p.Log = oneAtATime(p.Progress), oneAtATime(p.Log)
	if p.Quiet < 0 {
		return nil, errors.New("the quiet period cannot be negative")
	}
	if err := p.prepareJudging(); err != nil {
		return nil, err
	}
	err := p.prepareReleases(ctx)
	p.began = time.Now()
	return p, err
}

func (p *plan) prepareJudging() error {
	var errs []error
	for _, name := range p.Checks {
		p.judging.Only = append(p.judging.Only, string(name))
		errs = append(errs, declare.ValidateCheck(string(name)))
	}
	// The other checks ask how the pods came to be, which stored state does not say.
	if p.judging.Restored = p.story.State != nil; p.judging.Restored && len(p.Checks) == 0 {
		p.judging.Only = []string{declare.SpuriousRollout, declare.Unsettled, declare.Crash}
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
func (p *plan) prepareReleases(ctx context.Context) error {
	if err := checkNames(p.Releases); err != nil {
		return err
	}
	var names []string
	for _, r := range p.Releases {
		names = append(names, r.Name)
	}
	var wanted []*Release
	for _, s := range p.story.Steps {
		release, ok := s.Action.(*step.Release)
		if !ok {
			continue
		}
		i := slices.Index(names, release.Name)
		if i < 0 {
			return fmt.Errorf("%s:%d: %w", p.story.File, s.Line, strict.Unknown("release", release.Name, names))
		}
		r := p.Releases[i]
		if wanted, p.commands = append(wanted, r), r.Command != ""; p.commands != (wanted[0].Command != "") {
			return fmt.Errorf("of releases %q and %q, one is a command and the other is not; they cannot share a clock", wanted[0].Name, r.Name)
		}
	}
	// Side by side, a mistake in one does not wait for another's build.
	p.releases = make([]*runner.Release, len(wanted))
	compiling, ctx := errgroup.WithContext(ctx)
	for i, r := range wanted {
		compiling.Go(func() (err error) {
			p.releases[i], err = r.compile(ctx, p.Progress)
			return err
		})
	}
	return compiling.Wait()
}

// prepareCluster returns a result if there is a real cluster, and it is unfit.
func (p *plan) prepareCluster(ctx context.Context) (_ *Result, err error) {
	provider := live.From(ctx)
	if provider == nil {
		return nil, nil
	}
	if p.site, err = provider.Provide(ctx, p.story.Cluster.Version); err != nil {
		return nil, err
	}
	fitted, err := p.site.Fit(ctx, p.story)
	if unfit, ok := errors.AsType[live.Unfit](err); ok {
		return newResult(p, nil, check.Report{Doubts: []string{unfit.Error()}}), nil
	}
	p.story, p.began = fitted, time.Now()
	return nil, err
}

func (p *plan) onWall() bool { return p.commands || p.site != nil }

func (p *plan) run(ctx context.Context) (*Result, error) {
	config := runner.Config{
		Releases: p.releases, Choices: choice.FromSeed(p.Seed), Seed: p.Seed, Faults: p.Faults, Patience: p.Patience, Log: p.Log,
	}
	if p.Choices != nil {
		config.Choices = choice.FromBytes(p.Choices)
	}
	if p.onWall() {
		config.Site, config.Quiet = p.site, p.Quiet
	}
	twins := runner.NewTwins(ctx, p.story, config)
	defer twins.Close()
	if seen := probe.From(ctx); seen != nil {
		twins.Screen = seen.Screen && !p.confirming
	}
	if p.onWall() {
		twins.Alike = p.commands && p.upgrade && !p.confirming
		config.Before = func(s history.Step) {
			p.tell("step %d of %d: %s", s.Number, max(s.Number, len(p.story.Steps)), s.Text)
		}
		if len(p.judging.Only) == 0 {
			config.After = twins.Anticipate
		}
	}
	h, err := runner.Run(ctx, p.story, config)
	judging := p.judging
	judging.Twins = twins.Of
	hang, hung := errors.AsType[*bubble.Hang](err)
	unfit, isUnfit := errors.AsType[runner.UnfitState](err)
	switch {
	case hung:
		// Its twins would hang too, and may want a mutex that it still holds.
		h = append(h, history.Event{At: h[len(h)-1].At, Fact: history.Doubt{Text: hang.Error()}})
		judging.Twins = nil
	case isUnfit:
		return newResult(p, h, check.Report{Doubts: []string{unfit.Error()}}), nil
	case err != nil:
		return nil, err
	}
	p.tell("comparing with fresh installs")
	report := check.Judge(h, judging)
	if twins.Screen && len(report.Findings) > 0 && !hung {
		thorough := runner.NewTwins(ctx, p.story, config)
		defer thorough.Close()
		judging.Twins = thorough.Of
		report = check.Judge(h, judging)
	}
	result := newResult(p, h, report)
	result.hung = hung
	return result, ctx.Err()
}

// tell reports the progress of a run on the wall clock. Others are over at once.
func (p *plan) tell(format string, args ...any) {
	if p.onWall() && p.Progress != nil {
		fmt.Fprintf(p.Progress, "%5.1fs  %s\n", time.Since(p.began).Seconds(), fmt.Sprintf(format, args...))
	}
}

// replay tells how far a run with findings can be relied on to repeat. The
// operator's own map order, for one, is not the scheduler's to decide.
func (p *plan) replay(ctx context.Context, first *Result) (*Replay, error) {
	exact, inexact := 2, 10
	if p.onWall() {
		exact, inexact = 1+p.Repeat, 0
	}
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
		if replay.Difference = cmp.Or(replay.Difference, history.FirstDifference(first.history, again.history)); p.onWall() {
			replay.Difference = "they are on the wall clock"
		}
		if again.hung {
			break
		}
	}
	return replay, nil
}
