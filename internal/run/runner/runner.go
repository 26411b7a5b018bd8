// Package runner performs a scenario, and returns its history. In a simulated
// cluster, releases that are Go code run on virtual time, and with the same choices
// the history is the same. Commands share that time if their clock can skip. Other
// commands, and real clusters, run on the wall clock.
//
// A run is put together in assemble.go, from parts that each know only those before
// them in this list:
//
//   - the cluster, simulated or real (cluster.go, real.go);
//   - its pods, as the operator can talk to them (package podnet, standins.go);
//   - the wire between it and the operator, where faults strike (package fault);
//   - the supervisor, which keeps the operator's processes running;
//   - the scheduler, which decides what happens next;
//   - the settler, which decides when a step is over (settle.go), and with stride.go
//     how fast a command's idle time passes;
//   - the deployer, which installs and switches releases.
//
// perform.go then goes through the steps. Whatever differs between virtual time, a
// command and a real cluster is a field of a mode, in mode.go.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/clock"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Config is everything about a run but its scenario.
type Config struct {
	Releases []*Release
	// Site is the real cluster to run on, if any.
	Site *live.Site
	// Answers say what pods answer.
	Answers []podnet.Rule
	// Choices decides the schedule, and which random faults strike.
	Choices *choice.Stream
	// Seed decides UIDs, generated names and the libraries' jitter.
	Seed uint64
	// Faults allows random faults of every kind.
	Faults bool
	// Start is how much time passes before the run begins.
	Start time.Duration
	// Patience is how much real time may pass with no progress.
	Patience time.Duration
	// Quiet is how long nothing may be written, on the wall clock, before the cluster
	// counts as settled.
	Quiet time.Duration
	// Log receives the operator's log, if set.
	Log io.Writer
	// Secrets, if set, learns the values of the run's Secrets.
	Secrets *redact.Secrets
	// Declarations are for the steps that look for a count of replicas.
	Declarations []declare.Declaration
	// Probes, if set, yields the steps that follow the scenario and are not judged.
	Probes func(*step.World) iter.Seq[step.Action]
	// Before and After are told of each step, if set: as it begins, and once it
	// is done but has yet to settle.
	Before func(history.Step)
	After  func(history.Step, history.History)
}

// OnWallClock tells whether the run takes real time.
func (c Config) OnWallClock() bool { return c.Site != nil || CannotSkip(c.Releases) != nil }

// CannotSkip returns why one of some releases needs the wall clock, or nil if none is known
// to. The answer may change once, when a run finds out.
func CannotSkip(releases []*Release) error {
	for _, r := range releases {
		if why := r.needsWallClock.Load(); why != nil {
			return *why
		}
	}
	return nil
}

// ErrClockChanged ends a run that found that its commands need the wall clock. If it is
// made again, they are on that.
var ErrClockChanged = errors.New("the operator's clock cannot skip")

func (c Config) hasCommands() bool { return slices.ContainsFunc(c.Releases, (*Release).isCommand) }

func (c Config) newRecorder() *history.Recorder {
	return history.NewRecorder(cmp.Or(c.Secrets, &redact.Secrets{}))
}

// Run performs a scenario. A step that cannot be performed ends the history
// with a Doubt. If the error is a *bubble.Hang or an UnfitState, the history goes
// up to there.
func Run(ctx context.Context, s *scenario.Scenario, config Config) (history.History, error) {
	// Libraries would otherwise tell the user's terminal of each stream that an operator breaks.
	inprocess.SilenceLibraries()
	switch {
	case config.Site != nil:
		inprocess.Prepare()
		h, err := runOnWallClock(ctx, s, config, realMode)
		return judgeable(h), err
	case config.OnWallClock():
		return runOnWallClock(ctx, s, config, wallMode)
	case config.hasCommands():
		return runOnSkippingClock(ctx, s, config)
	}
	inprocess.Prepare()
	return runOnVirtualTime(ctx, s, config)
}

func runOnVirtualTime(ctx context.Context, s *scenario.Scenario, config Config) (history.History, error) {
	// A bubble that hangs is abandoned, so it shares nothing but these channels.
	recorder := make(chan *history.Recorder, 1)
	failure := make(chan error, 1)
	err := bubble.Run(ctx, config.Patience, func(b *bubble.Bubble) {
		virtual := clock.Virtual(b)
		if s.State != nil {
			// Virtual time begins in the year 2000, before any stored object was made.
			virtual.Sleep(s.State.Latest().Add(time.Hour).Sub(virtual.Now()))
		}
		virtual.Sleep(config.Start)
		inprocess.Seed(int64(config.Seed))
		record := config.newRecorder()
		recorder <- record
		failure <- performInProcess(b, s, config, newEnvironment(virtual, virtualMode, record))
	})
	if err == nil {
		err = <-failure
	}
	select {
	case record := <-recorder:
		return record.History(), err
	default:
		return nil, err
	}
}

// performInProcess makes the run's contexts in the bubble, for waits on them to count.
func performInProcess(b *bubble.Bubble, s *scenario.Scenario, config Config, env *environment) error {
	if len(config.standIns()) == 0 {
		return perform(context.Background(), s, config, env)
	}
	env.processes = timeskip.NewGroup()
	defer env.processes.Close()
	env.clock = clock.Skipping(b, env.processes)
	err := perform(context.Background(), s, config, env)
	if failure := env.processes.Failure(); failure != nil {
		return fmt.Errorf("virtual time cannot wait for the command under pods, so run the operator as a command too: %w", failure)
	}
	return err
}

func runOnSkippingClock(ctx context.Context, s *scenario.Scenario, config Config) (h history.History, err error) {
	endTurn, err := sandbox.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	// It begins at the next midnight, when any certificate among the samples is valid.
	const day = 24 * time.Hour
	start := time.Now().Truncate(day).Add(day)
	if s.State != nil && s.State.Latest().After(start) {
		start = s.State.Latest().Add(time.Hour)
	}
	var cannotSkip error
	failure := bubble.RunUnwatched(ctx, func(b *bubble.Bubble) {
		time.Sleep(time.Until(start.Add(config.Start)))
		commands := timeskip.NewGroup()
		defer commands.Close()
		env := newEnvironment(clock.Skipping(b, commands), skippingMode, config.newRecorder())
		env.commands, env.processes = commands, commands
		err = perform(context.Background(), s, config, env)
		h, cannotSkip = env.record.History(), commands.Failure()
	})
	if failure == nil && cannotSkip != nil {
		for _, r := range config.Releases {
			r.needsWallClock.CompareAndSwap(nil, &cannotSkip)
		}
		return nil, ErrClockChanged
	}
	return h, cmp.Or(failure, err)
}

func runOnWallClock(ctx context.Context, s *scenario.Scenario, config Config, m mode) (history.History, error) {
	endTurn, err := sandbox.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	wall := clock.Wall(ctx)
	wall.Sleep(config.Start)
	if wall.Interrupted() {
		return nil, ctx.Err()
	}
	record := config.newRecorder()
	err = perform(ctx, s, config, newEnvironment(wall, m, record))
	return record.History(), cmp.Or(ctx.Err(), err)
}
