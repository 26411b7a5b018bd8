package runner

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// testCluster is a run's cluster, simulated or real.
type testCluster interface {
	http.Handler
	step.Machines
	// Actors are the parts of it that move only when stepped.
	Actors() []*actor.Actor
	Target() apiserver.Target
	// Motion is what the other parts have yet to do.
	Motion() live.Motion
	Version() kinds.Version
	// AddOwnPod stores the pod of one of the operator's processes, below its Deployment if that
	// is not nil. No controller touches it. RemoveOwnPod takes it away at once.
	AddOwnPod(ctx context.Context, pod *corev1.Pod, above *appsv1.Deployment) (*corev1.Pod, error)
	RemoveOwnPod(context.Context, kube.Key)
	Close()
}

func newCluster(ctx context.Context, s *scenario.Scenario, config Config, env *environment, webhooks *webhookRouter) (testCluster, error) {
	options, err := s.Cluster.Options()
	if err != nil {
		return nil, err
	}
	options.Webhooks = webhooks.dial
	options.AwaitsStart = func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(config.Answers, func(r podnet.Rule) bool { return r.HoldsBack(pod) })
	}
	options.StartDelay = cmp.Or(options.StartDelay, cluster.DefaultStartDelay/time.Duration(env.mode.speed))
	env.changeSetting(func(s *history.Setting) { s.Kubernetes = options.Version.String() })
	if config.Site != nil {
		return openRealCluster(ctx, s, config, env, options)
	}
	options.Seed = config.Seed
	if s.State != nil {
		// The UIDs of new objects must not repeat those that were stored.
		options.Seed ^= s.State.Seed()
	}
	options.Observer = waking{env.record, env.wake}
	c, err := cluster.New(options)
	return &simulated{Cluster: c, env: env}, err
}

type simulated struct {
	*cluster.Cluster
	env        *environment
	injections []apiserver.Injection
}

func (m *simulated) Target() apiserver.Target { return m.API }
func (m *simulated) Version() kinds.Version   { return m.API.Version() }
func (*simulated) Motion() live.Motion        { return live.Motion{} }
func (*simulated) Close()                     {}

// waking tells the scheduler of each write, which may give a built-in work.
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
			m.env.recordSimulatorPanic(recover())
			panic(http.ErrAbortHandler)
		}
	}()
	m.API.ServeHTTP(w, r)
	finished = true
}

func (m *simulated) SetVersion(v kinds.Version) error {
	m.env.changeSetting(func(s *history.Setting) { s.Kubernetes = v.String() })
	m.Cluster.SetVersion(v)
	return nil
}

func (m *simulated) Inject(i inject.Injection) error {
	m.env.changeSetting(func(s *history.Setting) { s.Injections++ })
	stage := apiserver.Admission
	if i.Default != nil {
		stage = apiserver.Defaulting
	}
	m.injections = append(m.injections, apiserver.Injection{Name: i.String(), Kinds: i.AffectedKinds(), Stage: stage, Mutate: i.Mutate})
	m.SetInjections(m.injections)
	return nil
}
