package engine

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
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/clock"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

const defaultPatience = 15 * time.Second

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
	answers []podnet.Rule
	// site is nil in the simulator, and commands is set if the releases are.
	site     *live.Site
	commands bool

	shortcuts Shortcuts
	// searching is set for one of a search's many runs.
	searching bool
	// confirming is set for a run that repeats another with longer waits.
	confirming bool
	began      time.Time
}

func newPlan(ctx context.Context, s *scenario.Scenario, o Options) (*plan, error) {
	if o.Quiet < 0 {
		return nil, errors.New("the quiet period cannot be negative")
	}
	o.Patience = cmp.Or(o.Patience, defaultPatience)
	o.Quiet = cmp.Or(o.Quiet, runner.DefaultQuiet)
	o.Progress, o.Log = oneAtATime(o.Progress), oneAtATime(o.Log)
	if err := o.Validate(); err != nil {
		return nil, err
	}
	p := &plan{Options: o, story: s, judging: judgingOf(s, o)}
	if err := p.prepareReleases(ctx); err != nil {
		return nil, err
	}
	p.began = time.Now()
	return p, nil
}

// Validate finds the mistakes in the options that show without building anything.
func (o Options) Validate() error {
	errs := []error{checkNames(o.Releases)}
	for _, name := range o.Checks {
		errs = append(errs, check.ValidateName(name))
	}
	for _, d := range o.Declarations {
		errs = append(errs, d.Validate())
	}
	for _, w := range o.Waivers {
		errs = append(errs, w.Validate())
	}
	for _, r := range o.Pods {
		errs = append(errs, r.Validate())
	}
	return errors.Join(errs...)
}

func judgingOf(s *scenario.Scenario, o Options) check.Config {
	judging := check.Config{
		Declarations: slices.Concat(o.Declarations, s.Declarations), Waivers: slices.Concat(o.Waivers, s.Waivers),
		Only: o.Checks, File: s.File, Upgrade: s.Upgrade, Restored: s.State != nil,
	}
	if judging.Restored && len(o.Checks) == 0 {
		// The other checks ask how the pods came to be, which stored state does not say.
		judging.Only = []string{check.SpuriousRollout, check.Unsettled, check.Crash, check.Stranded, check.Forbidden, check.DataLoss, check.ServiceOutage}
	}
	return judging
}

// installed returns the releases that the scenario installs, oldest first.
func (p *plan) installed() ([]*Release, error) {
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

// prepareReleases checks all that it can before it builds anything.
func (p *plan) prepareReleases(ctx context.Context) error {
	wanted, err := p.installed()
	if err != nil {
		return err
	}
	if err := checkAll(ctx, wanted, p.Progress); err != nil {
		return err
	}
	if err := p.checkDeclarations(ctx, wanted); err != nil {
		return err
	}
	if err := p.prepareAnswers(ctx); err != nil || len(wanted) == 0 {
		return err
	}
	if p.built, err = buildAll(ctx, wanted, p.Progress); err != nil {
		return err
	}
	p.commands = wanted[0].Command != ""
	p.releases = make([]*runner.Release, len(wanted))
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
	for _, text := range b.notes {
		note("%s", text)
	}
	if image != b.Image {
		note("%s runs as %s, since its manifests give it the image of another program, %s", b.Release, image, b.Image)
	}
	if len(b.unstamped) > 0 {
		note("the project's own build stamps %s, and rollcheck's does not; if pods depend on that, give --ldflags", strings.Join(b.unstamped, ", "))
	}
	mayBeRetagged := image != "" && !b.published
	if stored := p.story.State; mayBeRetagged && stored != nil && stored.Maker.Image == "" && stored.Runs(image) {
		note("stored pods run the operator's own image, %s; if %s is to ship under another tag, its manifests must say so", image, b.Release)
	}
}

// prepareCluster returns a result if there is a real cluster, and it is unfit.
func (p *plan) prepareCluster(ctx context.Context) (_ *Result, err error) {
	if p.Cluster == nil {
		return nil, nil
	}
	if p.site, err = p.Cluster.Provide(ctx, p.story.Cluster.Version); err != nil {
		return nil, err
	}
	fitted, err := p.site.Fit(ctx, p.story)
	if unfit, ok := errors.AsType[live.Unfit](err); ok {
		return newResult(p, nil, &redact.Secrets{}, check.Report{Doubts: []string{unfit.Error()}}), nil
	}
	p.story, p.began = fitted, time.Now()
	return nil, err
}

// onWallClock tells whether the runs take real time.
func (p *plan) onWallClock() bool { return p.site != nil || runner.CannotSkip(p.releases) != nil }

func (p *plan) clock() Clock {
	switch {
	case p.onWallClock():
		return WallClock
	case p.commands:
		return SkippingClock
	}
	return VirtualClock
}

// repeatsExactly is false if anything takes part that the scheduler does not control.
func (p *plan) repeatsExactly() bool { return !p.commands && p.site == nil }

func (p *plan) tellStep(s history.Step) {
	if s.Number > len(p.story.Steps) {
		p.tell("%s", s.Text)
	} else {
		p.tell("step %d of %d: %s", s.Number, len(p.story.Steps), s.Text)
	}
}

// tell reports the progress of a command, or of a real cluster. Other runs are over at once.
func (p *plan) tell(format string, args ...any) {
	if !p.repeatsExactly() && p.Progress != nil {
		fmt.Fprintf(p.Progress, "%5.1fs  %s\n", clock.Real().Sub(p.began).Seconds(), fmt.Sprintf(format, args...))
	}
}
