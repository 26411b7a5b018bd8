package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/scenario/upgrade"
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
		if longer := upgrade.Prolonged(p.story, result.history); longer != nil {
			p.story = longer
			p.tell("starting over, with Jobs that keep running")
			result, err = p.run(ctx)
		}
	}
	if err == nil && p.commands && slices.ContainsFunc(result.Findings, Finding.needsConfirmation) {
		result, err = p.confirm(ctx, result)
	}
	if seen := probe.From(ctx); seen != nil && err == nil {
		seen.History, seen.Hung, seen.Idle, seen.CannotTell = result.history, result.hung, result.idle, result.cannotTell
		return result, nil
	}
	if err != nil || result.Verdict != Findings || result.hung || p.onWall() && p.Repeat <= 0 {
		return result, err
	}
	p.Log = nil
	result.Replay, err = p.replay(ctx, result)
	return result, err
}

// plan is a scenario and options that were found to fit together.
type plan struct {
	Options
	story *scenario.Scenario
	// built and releases are those that the story installs, oldest first.
	built    []*built
	releases []*runner.Release
	// notes are about the releases, and so hold for every run.
	notes   []string
	judging check.Config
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
	p.upgrade, p.judging.Upgrade = s.upgrade, s.upgrade
	p.Progress, p.Log = oneAtATime(p.Progress), oneAtATime(p.Log)
	if p.Quiet < 0 {
		return nil, errors.New("the quiet period cannot be negative")
	}
	if err := p.prepareJudging(); err != nil {
		return nil, err
	}
	if err := p.prepareReleases(ctx); err != nil {
		return nil, err
	}
	p.began = time.Now()
	return p, p.checkDeclarations(ctx)
}

func (p *plan) prepareJudging() error {
	var errs []error
	for _, name := range p.Checks {
		p.judging.Only = append(p.judging.Only, string(name))
		errs = append(errs, declare.ValidateCheck(string(name)))
	}
	// The other checks ask how the pods came to be, which stored state does not say.
	if p.judging.Restored = p.story.State != nil; p.judging.Restored && len(p.Checks) == 0 {
		p.judging.Only = []string{declare.SpuriousRollout, declare.Unsettled, declare.Crash, declare.Stranded}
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

// installed returns the releases that the scenario installs, oldest first.
func (p *plan) installed() ([]*Release, error) {
	if err := checkNames(p.Releases); err != nil {
		return nil, err
	}
	var names []string
	for _, r := range p.Releases {
		names = append(names, r.Name)
	}
	for _, s := range p.story.Steps {
		if release, ok := s.Action.(*step.Release); ok && !slices.Contains(names, release.Name) {
			return nil, fmt.Errorf("%s:%d: %w", p.story.File, s.Line, strict.Unknown("release", release.Name, names))
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(p.Releases), func(r *Release) bool { return !slices.Contains(p.story.Releases(), r.Name) })
	for _, r := range wanted {
		if (r.Command == "") != (wanted[0].Command == "") {
			return nil, fmt.Errorf("of releases %q and %q, one is a command and the other is not; they cannot share a clock", wanted[0].Name, r.Name)
		}
	}
	return wanted, nil
}

// prepareReleases works on the releases side by side, so that a mistake in one does not
// wait for another's build.
func (p *plan) prepareReleases(ctx context.Context) error {
	wanted, err := p.installed()
	if err != nil || len(wanted) == 0 {
		return err
	}
	p.commands = wanted[0].Command != ""
	p.built, p.releases = make([]*built, len(wanted)), make([]*runner.Release, len(wanted))
	building, ctx := errgroup.WithContext(ctx)
	for i, r := range wanted {
		building.Go(func() (err error) {
			p.built[i], err = r.build(ctx, p.Progress)
			return err
		})
	}
	if err := building.Wait(); err != nil {
		return err
	}
	var compiling errgroup.Group
	tags := newImageTags(p.story.State)
	for i, r := range wanted {
		tagged := *p.built[i]
		tagged.Image = tags.imageFor(&tagged)
		p.noteRelease(p.built[i], tagged.Image)
		p.built[i] = &tagged
		compiling.Go(func() (err error) {
			p.releases[i], err = r.compile(tagged.Image)
			return err
		})
	}
	return compiling.Wait()
}

// noteRelease says where a release, as it runs here, is not as its own build has it.
func (p *plan) noteRelease(b *built, image string) {
	note := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(p.notes, text) {
			p.notes = append(p.notes, text)
		}
	}
	if image != b.Image {
		note("%s runs as %s, since its manifests give it the image of another program, %s", b.Release, image, b.Image)
	}
	if len(b.unstamped) > 0 {
		note("the project's own build stamps %s, and rollcheck's does not; if pods depend on that, give --ldflags", strings.Join(b.unstamped, ", "))
	}
	if stored := p.story.State; stored != nil && stored.Maker.Image == "" && image != "" && stored.Runs(image) {
		note("stored pods run the operator's own image, %s; if %s is to ship under another tag, its manifests must say so", image, b.Release)
	}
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
		return newResult(p, nil, &redact.Secrets{}, check.Report{Doubts: []string{unfit.Error()}}), nil
	}
	p.story, p.began = fitted, time.Now()
	return nil, err
}

func (p *plan) onWall() bool { return p.commands || p.site != nil }

// runnerConfig is for one run. Each has its own choices, which it uses up.
func (p *plan) runnerConfig(secrets *redact.Secrets) runner.Config {
	config := runner.Config{
		Releases: p.releases, Choices: choice.FromSeed(p.Seed), Seed: p.Seed, Faults: p.Faults, Patience: p.Patience, Log: p.Log,
		Secrets: secrets, Declarations: p.judging.Declarations, Probes: upgrade.Probes,
	}
	if p.Choices != nil {
		config.Choices = choice.FromBytes(p.Choices)
	}
	if p.onWall() {
		config.Site, config.Quiet = p.site, p.Quiet
	}
	return config
}

func (p *plan) run(ctx context.Context) (*Result, error) {
	secrets := &redact.Secrets{}
	config, judging := p.runnerConfig(secrets), p.judging
	twins := runner.NewTwins(ctx, p.story, config)
	defer twins.Close()
	if seen := probe.From(ctx); seen != nil {
		twins.Screen, judging.Sampling = seen.Screen && !p.confirming, !seen.Prove
	}
	if judging.Sampling {
		config.Probes = upgrade.WriteProbe
	}
	if p.onWall() {
		twins.Alike = p.commands && p.upgrade && !p.confirming
		config.Before = p.tellStep
		if len(p.judging.Only) == 0 {
			config.After = twins.Anticipate
		}
	}
	h, err := runner.Run(ctx, p.story, config)
	judging.Twins, judging.Hide = twins.Of, secrets.Hide
	p.addSideRuns(ctx, &judging, secrets)
	hang, hung := errors.AsType[*bubble.Hang](err)
	unfit, isUnfit := errors.AsType[runner.UnfitState](err)
	switch {
	case hung:
		// Any further run would hang too, and may want a mutex that this one still holds.
		h = append(h.Scenario(), history.Event{At: h[len(h)-1].At, Fact: history.Doubt{Text: hang.Error()}})
		judging.Twins, judging.Probe, judging.Control = nil, nil, nil
	case isUnfit:
		return newResult(p, h, secrets, check.Report{Doubts: []string{unfit.Error()}}), nil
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
	result := newResult(p, h.Scenario(), secrets, report)
	result.hung = hung
	return result, ctx.Err()
}

// addSideRuns lets the judge have parts of the scenario performed again. Like twins, those
// runs are in the simulator, with no random faults.
func (p *plan) addSideRuns(ctx context.Context, judging *check.Config, secrets *redact.Secrets) {
	config := func() runner.Config {
		c := p.runnerConfig(secrets)
		c.Site, c.Log, c.Faults, c.Choices = nil, nil, false, choice.FromSeed(0)
		return c
	}
	judging.Probe = func(lastStep int) (history.History, error) {
		p.tell("performing the first %d steps again, to probe the release that ran then", lastStep)
		return runner.Run(ctx, p.story.UpTo(lastStep), config())
	}
	if len(p.releases) < 2 {
		return
	}
	judging.Control = func(lastStep int) (history.History, error) {
		p.tell("performing the first %d steps again with no upgrade, as a control", lastStep)
		unprobed := config()
		unprobed.Probes = nil
		return runner.Run(ctx, p.story.WithoutUpgrades().UpTo(lastStep), unprobed)
	}
}

func (p *plan) tellStep(s history.Step) {
	if s.Number > len(p.story.Steps) {
		p.tell("%s", s.Text)
	} else {
		p.tell("step %d of %d: %s", s.Number, len(p.story.Steps), s.Text)
	}
}

// tell reports the progress of a run on the wall clock. Others are over at once.
func (p *plan) tell(format string, args ...any) {
	if p.onWall() && p.Progress != nil {
		fmt.Fprintf(p.Progress, "%5.1fs  %s\n", time.Since(p.began).Seconds(), fmt.Sprintf(format, args...))
	}
}
