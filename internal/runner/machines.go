package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/rollcheck/rollcheck/internal/apiserver"
	"github.com/rollcheck/rollcheck/internal/cluster"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/inject"
	"github.com/rollcheck/rollcheck/internal/kinds"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/scenario"
)

// machines is a run's simulated cluster.
type machines struct {
	*cluster.Cluster
	run        *run
	injections []apiserver.Injection
}

func newMachines(r *run, c scenario.Cluster) (*machines, error) {
	options, err := c.Options()
	if err != nil {
		return nil, err
	}
	options.Seed, options.Observer, options.Webhooks = r.Seed, r.record, r.supervisor.dialWebhook
	if r.state != nil {
		options.Seed ^= r.state.Seed()
	}
	if r.onWall() {
		options.Observer = waking{r.record, r.scheduler.wake}
		options.StartDelay = cmp.Or(options.StartDelay, cluster.DefaultStartDelay/time.Duration(r.speed))
	}
	r.change(func(s *history.Setting) { s.Kubernetes = options.Version.String() })
	m := &machines{run: r}
	m.Cluster, err = cluster.New(options)
	return m, err
}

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

func (m *machines) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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

func (m *machines) SetVersion(v kinds.Version) error {
	m.run.change(func(s *history.Setting) { s.Kubernetes = v.String() })
	m.Cluster.SetVersion(v)
	return nil
}

func (m *machines) Inject(i inject.Injection) error {
	m.run.change(func(s *history.Setting) { s.Injections++ })
	stage := apiserver.Admission
	if i.Default != nil {
		stage = apiserver.Defaulting
	}
	m.injections = append(m.injections, apiserver.Injection{Name: i.String(), Kinds: i.AffectedKinds(), Stage: stage, Mutate: i.Mutate})
	m.SetInjections(m.injections)
	return nil
}
