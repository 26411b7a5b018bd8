// Package runner performs a scenario, and returns its history. In a simulated
// cluster, releases that are Go code run on virtual time, and with the same choices
// the history is the same. Commands and real clusters run on the wall clock.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Config is everything about a run but its scenario.
type Config struct {
	Releases []*Release
	// Site is the real cluster to run on, if any.
	Site *live.Site
	// Choices decides the schedule, and which random faults strike.
	Choices *choice.Stream
	// Seed decides UIDs, generated names and the libraries' jitter.
	Seed uint64
	// Faults allows random faults of every kind.
	Faults bool
	// Start is how far into virtual time the run begins.
	Start time.Duration
	// Patience is how much real time may pass with no progress.
	Patience time.Duration
	// Quiet is how long a lull on the wall clock must be to count as settled.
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

func (c Config) onWall() bool {
	return c.Site != nil || slices.ContainsFunc(c.Releases, (*Release).isCommand)
}

func (c Config) newRecorder() *history.Recorder {
	return history.NewRecorder(cmp.Or(c.Secrets, &redact.Secrets{}))
}

// Run performs a scenario. A step that cannot be performed ends the history
// with a Doubt. If the error is a *bubble.Hang or an UnfitState, the history goes
// up to there.
func Run(ctx context.Context, s *scenario.Scenario, config Config) (history.History, error) {
	if config.onWall() {
		return runOnWall(ctx, s, config)
	}
	inprocess.Prepare()
	recorder := make(chan *history.Recorder, 1)
	failure := make(chan error, 1)
	err := bubble.Run(ctx, config.Patience, func(b *bubble.Bubble) {
		if s.State != nil {
			time.Sleep(time.Until(s.State.Latest().Add(time.Hour)))
		}
		time.Sleep(config.Start)
		inprocess.Seed(int64(config.Seed))
		r := &run{Config: config, tempo: virtualTempo, clock: b, record: config.newRecorder()}
		recorder <- r.record
		// The run's contexts must be made in the bubble for waits on them to count.
		failure <- r.perform(context.Background(), s)
	})
	if err == nil {
		err = <-failure
	}
	select {
	case r := <-recorder:
		return r.History(), err
	default:
		return nil, err
	}
}

func runOnWall(ctx context.Context, s *scenario.Scenario, config Config) (history.History, error) {
	endTurn, err := sandbox.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(config.Start):
	}
	r := &run{Config: config, tempo: wallTempo, clock: wallClock{ctx}, record: config.newRecorder()}
	if config.Site == nil {
		err = r.perform(ctx, s)
		return r.record.History(), cmp.Or(ctx.Err(), err)
	}
	inprocess.Prepare()
	r.tempo = realTempo
	err = r.perform(ctx, s)
	return judgeable(r.record.History()), cmp.Or(ctx.Err(), err)
}

// run is one performance of a scenario.
type run struct {
	Config
	tempo
	clock   clock
	record  *history.Recorder
	setting history.Setting
	// state is restored with the first release, unless it proves unfit.
	state *state.State
	unfit error
	// failure is why the last step could not be performed, if it could not.
	failure error
	// stalled is set once a real cluster has failed to do its part, or there are too many pods.
	stalled bool

	machines   machines
	wire       *fault.Layer
	supervisor *supervisor
	scheduler  *scheduler
	world      *step.World
}

func (r *run) perform(ctx context.Context, s *scenario.Scenario) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.state = s.State
	if err := r.assemble(ctx, s); err != nil {
		return err
	}
	defer r.machines.Close()
	defer r.supervisor.shutDown()
	r.scheduler.RunUntil(0, func() bool { return false })

	if r.performSteps(s.Steps) && r.Probes != nil {
		r.probe(len(s.Steps))
	}
	return r.unfit
}

// performSteps is false if the cluster is in no state to be probed afterwards.
func (r *run) performSteps(steps []scenario.Step) bool {
	var last history.Settled
	for i, next := range steps {
		if !r.do(history.Step{Number: i + 1, Line: next.Line}, next.Action, r.Faults) {
			// If the cluster rejected a write, the probes show whether it would reject any.
			return step.IsRejection(r.failure) && r.supervisor.running()
		}
		if _, looks := next.Action.(*step.Expect); !looks {
			last = history.Settled{}
		}
		if !next.Settle {
			continue
		}
		last = r.settle()
		if r.stalled {
			return false
		}
		// Writes that never stop, with nothing in their way, would drown the rest.
		if last.Clean && !last.Quiet {
			r.noteUnperformed(steps[i+1:])
			return false
		}
	}
	if !last.AtRest() && r.do(history.Step{Number: len(steps) + 1}, step.Heal{}, false) {
		last = r.settle()
	}
	return last.AtRest() && !r.stalled
}

// probe numbers its steps on from the scenario's.
func (r *run) probe(number int) {
	r.record.Record(history.Probing{})
	r.scheduler.EndFaults()
	for action := range r.Probes(r.world) {
		number++
		if r.failure != nil || !r.do(history.Step{Number: number}, action, false) || !r.settle().Quiet {
			return
		}
	}
}

func (r *run) assemble(ctx context.Context, s *scenario.Scenario) (err error) {
	r.scheduler = newScheduler(ctx, r)
	r.supervisor = &supervisor{run: r, started: map[string]int{}}
	if r.Site != nil {
		r.machines, err = newRealCluster(ctx, r, s)
	} else {
		r.machines, err = newSimulated(r, s.Cluster)
	}
	if err != nil {
		return err
	}
	for _, a := range r.machines.Actors() {
		r.scheduler.actors = append(r.scheduler.actors, &actorState{Actor: a})
	}
	r.wire = fault.NewLayer(r.machines, r.record, r.scheduler.wake)
	r.clock.OnStall(r.scheduler.unblock)
	api, err := step.NewClient(userTransport{r})
	r.world = &step.World{
		Context: ctx, API: api, Record: r.record, Wire: r.wire,
		Clock: r.scheduler, Operator: r.supervisor, Machines: r.machines, Speed: r.speed, Declarations: r.Declarations,
	}
	return err
}

func (r *run) do(at history.Step, action step.Action, faults bool) bool {
	at.Text = action.String()
	r.record.Record(at)
	if r.Before != nil {
		r.Before(at)
	}
	r.scheduler.beginStep(at.Text, faults)
	if r.failure = r.world.Do(action); r.failure != nil {
		r.record.Record(history.Doubt{Text: fmt.Sprintf("could not %s: %v", action, r.failure)})
		return false
	}
	if r.After != nil {
		r.After(at, r.record.History())
	}
	return !r.clock.Interrupted() && !r.outgrown()
}

func (r *run) settle() history.Settled {
	settled := history.Settled{Quiet: r.scheduler.settle(), Clean: r.world.Clean()}
	if r.stalled = r.stalled || r.outgrown(); !r.stalled {
		r.record.Record(settled)
	}
	return settled
}

// noteUnperformed keeps what the skipped steps expect to find, and says that
// the others tested nothing.
func (r *run) noteUnperformed(steps []scenario.Step) {
	skipped := 0
	for _, s := range steps {
		if e, ok := s.Action.(*step.Expect); ok && e.Finding != "" {
			r.record.Record(history.ExpectedFinding{Check: e.Finding})
		} else {
			skipped++
		}
	}
	if skipped > 0 {
		r.record.Record(history.Doubt{Text: fmt.Sprintf("the cluster never settled, so %d more steps were not performed", skipped)})
	}
}

func (r *run) change(edit func(*history.Setting)) {
	edit(&r.setting)
	r.record.Record(r.setting)
}

// userTransport carries a step's requests. The scheduler runs meanwhile, since
// a webhook may need it to.
type userTransport struct{ *run }

func (t userTransport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	request = request.WithContext(kube.WithActor(request.Context(), history.User))
	// A step's writes to several objects then make one edit, and need one twin.
	t.scheduler.onlyAnswers = t.onWall()
	defer func() { t.scheduler.onlyAnswers = false }()
	if !t.scheduler.await(func() { response, err = memwire.Transport(t.machines).RoundTrip(request) }) { //nolint:bodyclose // The caller closes it.
		return nil, errors.New("the request got no answer")
	}
	return response, err
}
