package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// machines is a run's cluster, simulated or real.
type machines interface {
	http.Handler
	step.Machines
	// Actors are the parts of it that move only when stepped.
	Actors() []*actor.Actor
	Target() apiserver.Target
	// Motion is what the other parts have yet to do.
	Motion() live.Motion
	Close()
}

func (r *run) clusterOptions(c scenario.Cluster) (cluster.Options, error) {
	options, err := c.Options()
	options.Webhooks = r.supervisor.dialWebhook
	options.StartDelay = cmp.Or(options.StartDelay, cluster.DefaultStartDelay/time.Duration(r.speed))
	r.change(func(s *history.Setting) { s.Kubernetes = options.Version.String() })
	return options, err
}

type simulated struct {
	*cluster.Cluster
	run        *run
	injections []apiserver.Injection
}

func newSimulated(r *run, c scenario.Cluster) (machines, error) {
	options, err := r.clusterOptions(c)
	if err != nil {
		return nil, err
	}
	if options.Seed, options.Observer = r.Seed, r.record; r.state != nil {
		options.Seed ^= r.state.Seed()
	}
	if r.onWall() {
		options.Observer = waking{r.record, r.scheduler.wake}
	}
	m := &simulated{run: r}
	m.Cluster, err = cluster.New(options)
	return m, err
}

func (m *simulated) Target() apiserver.Target { return m.API }
func (*simulated) Motion() live.Motion        { return live.Motion{} }
func (*simulated) Close()                     {}

// waking tells the scheduler of each write, which may give a built-in work. In
// a bubble it would see that anyway.
type waking struct {
	kube.Observer
	wake func()
}

func (w waking) Wrote(write kube.Write) {
	w.Observer.Wrote(write)
	w.wake()
}

func (m *simulated) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	finished := false
	defer func() {
		if !finished {
			m.run.ownUp(recover())
			panic(http.ErrAbortHandler)
		}
	}()
	m.API.ServeHTTP(w, r)
	finished = true
}

// ownUp records a panic in the simulator, so that the operator in whose
// goroutine it may have happened is not blamed.
func (r *run) ownUp(value any) {
	if err, _ := value.(error); value != nil && !errors.Is(err, http.ErrAbortHandler) {
		r.record.Record(history.Doubt{Text: fmt.Sprintf("the simulator panicked; please report this: %v\n%s", value, debug.Stack())})
	}
}

func (m *simulated) SetVersion(v kinds.Version) error {
	m.run.change(func(s *history.Setting) { s.Kubernetes = v.String() })
	m.Cluster.SetVersion(v)
	return nil
}

func (m *simulated) Inject(i inject.Injection) error {
	m.run.change(func(s *history.Setting) { s.Injections++ })
	stage := apiserver.Admission
	if i.Default != nil {
		stage = apiserver.Defaulting
	}
	m.injections = append(m.injections, apiserver.Injection{Name: i.String(), Kinds: i.AffectedKinds(), Stage: stage, Mutate: i.Mutate})
	m.SetInjections(m.injections)
	return nil
}
