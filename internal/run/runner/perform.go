package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// performance goes through the steps of one run.
type performance struct {
	config     Config
	env        *environment
	cluster    testCluster
	supervisor *supervisor
	scheduler  *scheduler
	settling   *settling
	world      *step.World

	// failure is why the last step could not be performed, if it could not.
	failure error
}

func perform(ctx context.Context, s *scenario.Scenario, config Config, env *environment) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p, err := assemble(ctx, s, config, env)
	if err != nil {
		return err
	}
	defer p.cluster.Close()
	defer p.supervisor.shutDown()
	// The cluster's own goroutines start before the first step.
	p.scheduler.RunUntil(0, func() bool { return false })

	canProbe := p.performSteps(s.Steps, cmp.Or(s.Watch, env.mode.watch))
	if canProbe && config.Probes != nil {
		p.probe(len(s.Steps))
	}
	if unfit, ok := errors.AsType[UnfitState](p.failure); ok {
		return unfit
	}
	return nil
}

// performSteps is false if the cluster is in no state to be probed afterwards.
func (p *performance) performSteps(steps []scenario.Step, watch time.Duration) bool {
	// last is how the cluster settled after the last step that changed anything.
	var last history.Settled
	for i, next := range steps {
		if !p.do(history.Step{Number: i + 1, Line: next.Line}, next.Action, p.config.Faults) {
			// If the cluster rejected a write, the probes show whether it would reject any.
			return step.IsRejection(p.failure) && p.supervisor.running()
		}
		if _, onlyLooks := next.Action.(*step.Expect); !onlyLooks {
			last = history.Settled{}
		}
		if !next.Settle {
			continue
		}
		last = p.settling.settle()
		if next.Watch && last.Quiet && !p.settling.abandoned {
			last = p.watch(watch, last)
		}
		if p.settling.abandoned {
			return false
		}
		// Writes that never stop, with nothing in their way, would drown the rest.
		if last.Clean && !last.Quiet {
			p.noteUnperformed(steps[i+1:])
			return false
		}
	}
	if !last.AtRest() && p.do(history.Step{Number: len(steps) + 1}, step.Heal{}, false) {
		last = p.settling.settle()
	}
	return last.AtRest() && !p.settling.abandoned
}

// watch goes on from a step that has settled, and returns how things stand in the end.
func (p *performance) watch(d time.Duration, before history.Settled) history.Settled {
	meter := p.scheduler.meter
	lastProgress := meter.lastProgress
	p.scheduler.watch(d)
	if meter.lastProgress.Equal(lastProgress) {
		return before
	}
	return p.settling.settle()
}

// probe numbers its steps on from the scenario's.
func (p *performance) probe(number int) {
	p.env.record.Record(history.Probing{})
	p.scheduler.EndFaults()
	for action := range p.config.Probes(p.world) {
		number++
		if p.failure != nil || !p.do(history.Step{Number: number}, action, false) {
			return
		}
		if !p.settling.settle().Quiet {
			return
		}
	}
}

// do performs one step, and tells whether the run can go on.
func (p *performance) do(at history.Step, action step.Action, randomFaults bool) bool {
	at.Kind, at.Text = step.KindOf(action), action.String()
	p.env.record.Record(at)
	if p.config.Before != nil {
		p.config.Before(at)
	}
	p.scheduler.beginStep(at.Text, randomFaults)
	p.failure = p.world.Do(action)
	if p.failure != nil {
		p.env.doubt("could not %s: %v", action, p.failure)
		return false
	}
	if p.config.After != nil {
		p.config.After(at, p.env.record.History())
	}
	return !p.env.clock.Interrupted() && !p.scheduler.meter.outgrown()
}

// noteUnperformed keeps what the skipped steps expect to find, and says that
// the others tested nothing.
func (p *performance) noteUnperformed(steps []scenario.Step) {
	skipped := 0
	for _, s := range steps {
		if e, ok := s.Action.(*step.Expect); ok && e.Finding != "" {
			p.env.record.Record(history.ExpectedFinding{Check: e.Finding})
		} else {
			skipped++
		}
	}
	if skipped > 0 {
		p.env.doubt("the cluster never settled, so %d more steps were not performed", skipped)
	}
}
