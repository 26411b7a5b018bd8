package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
	"github.com/rollcheck/rollcheck/internal/run/clock"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// environment is what every part of a run shares. It knows none of them.
type environment struct {
	clock  clock.Clock
	mode   mode
	record *history.Recorder
	// commands is set if the clock skips for commands.
	commands *timeskip.Group
	// processes is set if the clock waits for any: those, or commands that answer for pods.
	processes *timeskip.Group
	// setting is the one that was last recorded.
	setting history.Setting
	// woken has a value when the scheduler may have something new to do.
	woken chan struct{}
}

func newEnvironment(c clock.Clock, m mode, record *history.Recorder) *environment {
	return &environment{clock: c, mode: m, record: record, woken: make(chan struct{}, 1)}
}

// wake may be called from any goroutine.
func (e *environment) wake() {
	select {
	case e.woken <- struct{}{}:
	default:
	}
}

func (e *environment) changeSetting(edit func(*history.Setting)) {
	edit(&e.setting)
	e.record.Record(e.setting)
}

// doubt records why the run cannot pass.
func (e *environment) doubt(format string, args ...any) {
	e.record.Record(history.Doubt{Text: fmt.Sprintf(format, args...)})
}

// recordSimulatorPanic takes what recover returned. It keeps the operator, in whose
// goroutine the simulator may have been running, from being blamed.
func (e *environment) recordSimulatorPanic(value any) {
	err, _ := value.(error)
	if value != nil && !errors.Is(err, http.ErrAbortHandler) {
		e.doubt("the simulator panicked; please report this: %v\n%s", value, debug.Stack())
	}
}

// assemble makes the parts of a run, each from those before it.
func assemble(ctx context.Context, s *scenario.Scenario, config Config, env *environment) (*performance, error) {
	webhooks := &webhookRouter{record: env.record}
	cluster, err := newCluster(ctx, s, config, env, webhooks)
	if err != nil {
		return nil, err
	}
	standIns := newStandIns(config, env, cluster)
	pods := &podnet.Network{Record: env.record, Rules: config.Answers, DialStandIn: standIns.dial, Start: func(pod kube.Key) {
		_ = cluster.SetReady(pod, true) // It fails only for a pod that has just gone.
		env.wake()
	}}
	wire := fault.NewLayer(podnet.API{Network: pods, Cluster: cluster, Version: cluster.Version}, env.record, env.wake)
	supervisor := &supervisor{
		ctx: ctx, env: env, cluster: cluster, wire: wire, webhooks: webhooks, pods: pods, standIns: standIns,
		log: config.Log, quiet: config.Quiet, seed: config.Seed, started: map[string]int{},
	}
	scheduler := newScheduler(ctx, config, env, cluster.Actors(), wire, supervisor, cluster.Motion)
	env.clock.OnStall(scheduler.unblock)

	api, err := step.NewClient(userTransport{scheduler, memwire.Transport(cluster)})
	if err != nil {
		cluster.Close()
		return nil, err
	}
	world := &step.World{
		Context: ctx, API: api, Record: env.record, Wire: wire, Clock: scheduler, Machines: cluster,
		Speed: env.mode.speed, Declarations: config.Declarations,
	}
	settling := &settling{env: env, settler: env.mode.newSettler(scheduler, config), scheduler: scheduler, clean: world.Clean}
	deployer := &deployer{
		ctx: ctx, env: env, releases: config.Releases, cluster: cluster, wire: wire, supervisor: supervisor, scheduler: scheduler,
		restorer: restorer{ctx: ctx, env: env, state: s.State, cluster: cluster, settling: settling},
	}
	world.Operator = deployer
	return &performance{config: config, env: env, cluster: cluster, supervisor: supervisor, scheduler: scheduler, settling: settling, world: world}, nil
}

// userTransport carries a step's requests. The scheduler runs meanwhile, since
// a webhook may need it to.
type userTransport struct {
	scheduler *scheduler
	cluster   http.RoundTripper
}

func (t userTransport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	request = request.WithContext(kube.WithActor(request.Context(), history.User))
	answered := t.scheduler.awaitUser(func() {
		response, err = t.cluster.RoundTrip(request) //nolint:bodyclose // The caller closes it.
	})
	if !answered {
		return nil, errors.New("the request got no answer")
	}
	return response, err
}
