package engine

import (
	"context"
	"errors"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/scenario/upgrade"
)

// errRefitted ends a performance whose scenario has been given another cluster.
var errRefitted = errors.New("the scenario was refitted")

// perform has the scenario performed and judged. It starts over if that shows that the commands
// need the wall clock, or the samples another cluster.
func (p *plan) perform(ctx context.Context) (*Result, error) {
	for {
		skipping := !p.onWallClock()
		result, err := p.performOnce(ctx)
		switch {
		case skipping && p.onWallClock() && ctx.Err() == nil:
			p.tell("starting over on the wall clock: %v", runner.CannotSkip(p.releases))
		case !errors.Is(err, errRefitted):
			return result, err
		}
	}
}

// refit gives an upgrade the cluster that its history shows it to need, and tells whether
// that is another.
func (p *plan) refit(h history.History) bool {
	if !p.story.Upgrade {
		return false
	}
	refitted, difference := upgrade.Refitted(p.story, h.Scenario())
	if refitted == nil {
		return false
	}
	realNodes := p.site != nil && !p.site.SimulatedNodes
	if realNodes && len(refitted.Cluster.Nodes) > len(p.story.Cluster.Nodes) {
		return false
	}
	p.story = refitted
	p.tell("starting over, with %s", difference)
	return true
}

func (p *plan) performOnce(ctx context.Context) (*Result, error) {
	secrets := &redact.Secrets{}
	config := p.runnerConfig(secrets)
	twins := runner.NewTwins(ctx, p.story, config)
	defer twins.Close()
	// A run that confirms another takes no shortcut with its twins.
	twins.Screen = p.shortcuts.Screen && !p.confirming
	twins.Alike = p.commands && p.story.Upgrade && !p.confirming
	twins.OnDisk, twins.Fresh = !p.searching, p.shortcuts.Replay
	config.Before = p.tellStep
	// A search keeps every core busy as it is, unless its runs wait on the wall clock.
	if len(p.judging.Only) == 0 && (!p.searching || p.onWallClock()) {
		config.After = twins.Anticipate()
	}
	if p.shortcuts.Sample {
		config.Probes = upgrade.WriteProbe
	}

	h, err := runner.Run(ctx, p.story, config)
	judging := p.judging
	judging.Hide, judging.Sampling = secrets.Hide, p.shortcuts.Sample
	if hang, ok := errors.AsType[*bubble.Hang](err); ok {
		// No further run is made: it would hang too, and may want a mutex that this one holds.
		h = append(h.Scenario(), history.Event{At: h[len(h)-1].At, Fact: history.Doubt{Text: hang.Error()}})
		result := newResult(p, h, secrets, check.Judge(h, judging))
		result.Hung = true
		return result, ctx.Err()
	}
	if unfit, ok := errors.AsType[runner.UnfitState](err); ok {
		return newResult(p, h, secrets, check.Report{Doubts: []string{unfit.Error()}}), nil
	}
	if err != nil {
		return nil, err
	}

	if p.refit(h) {
		return nil, errRefitted
	}

	p.tell("comparing with fresh installs")
	judging.Twins = twins.Of
	p.addSideRuns(ctx, &judging, secrets)
	report := check.Judge(h, judging)
	if twins.Screen && len(report.Findings) > 0 {
		thorough := runner.NewTwins(ctx, p.story, config)
		defer thorough.Close()
		thorough.Fresh = twins.Fresh
		judging.Twins = thorough.Of
		report = check.Judge(h, judging)
	}
	return newResult(p, h.Scenario(), secrets, report), ctx.Err()
}

// runnerConfig is for one run. Each has its own choices, which it uses up.
func (p *plan) runnerConfig(secrets *redact.Secrets) runner.Config {
	config := runner.Config{
		Releases: p.releases, Choices: choice.FromSeed(p.Seed), Seed: p.Seed, Faults: p.Faults, Patience: p.Patience, Log: p.Log,
		Secrets: secrets, Declarations: p.judging.Declarations, Probes: upgrade.Probes, Answers: p.answers,
	}
	if p.Choices != nil {
		config.Choices = choice.FromBytes(p.Choices)
	}
	if !p.repeatsExactly() {
		config.Site, config.Quiet = p.site, p.Quiet
	}
	return config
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
	judging.Varies = !p.repeatsExactly()
	judging.Control = func(lastStep int) (history.History, error) {
		p.tell("performing the first %d steps again with no upgrade, as a control", lastStep)
		unprobed := config()
		unprobed.Probes = nil
		return runner.Run(ctx, p.story.WithoutUpgrades().UpTo(lastStep), unprobed)
	}
}
