package runner

import (
	"context"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// realCluster is a run's part of a real cluster.
type realCluster struct {
	*live.Cluster
	env *environment
}

func openRealCluster(ctx context.Context, s *scenario.Scenario, config Config, env *environment, options cluster.Options) (testCluster, error) {
	var objects []kube.Object
	for _, next := range s.Steps {
		switch action := next.Action.(type) {
		case *step.Release:
			objects = append(objects, named(config.Releases, action.Name).bundle.Objects()...)
		case *step.Apply:
			for _, o := range action.Objects {
				objects = append(objects, o)
			}
		}
	}
	c, err := live.Open(ctx, config.Site, live.Options{Options: options, Record: env.record, Wake: env.wake, Objects: objects})
	return realCluster{c, env}, err
}

func (c realCluster) SetVersion(v kinds.Version) error {
	c.env.changeSetting(func(s *history.Setting) { s.Kubernetes = v.String() })
	return c.Cluster.SetVersion(v)
}

// Publish has nothing to do, since a real cluster writes all along.
func (realCluster) Publish(func(kube.Key) bool) {}

func (c realCluster) Inject(i inject.Injection) error {
	err := c.Cluster.Inject(i)
	if err == nil {
		c.env.changeSetting(func(s *history.Setting) { s.Injections++ })
	}
	return err
}

// judgeable orders what a real run recorded. On the wall clock, a reconcile may
// begin before its informer has taken in what was delivered, so when it began is
// left out, and the operator answers only for what it had heard at the last lull.
func judgeable(h history.History) history.History {
	return slices.DeleteFunc(h.InStoredOrder(), func(e history.Event) bool {
		_, is := e.Fact.(history.Reconcile)
		return is
	})
}
