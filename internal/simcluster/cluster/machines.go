package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/nodelifecycle"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/scheduler"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

const (
	schedulerName = "scheduler"
	monitorName   = "node-controller"
)

// Machines is simulated nodes, with the actors that place pods on them, run those,
// and notice when a node is lost. Its control plane may be simulated or real.
type Machines struct {
	client  kube.Client
	actors  []*actor.Actor
	byNode  *typed.Index[*corev1.Pod]
	kubelet *nodes.Kubelet
	// wake holds a token if there may be work that Cluster.Run has not seen.
	wake chan struct{}
}

// NewMachines returns machines with no nodes yet. They must observe every write.
func NewMachines(client kube.Client, version func() kinds.Version, o Options) *Machines {
	m := &Machines{client: client, byNode: nodes.PodsByNode(), wake: make(chan struct{}, 1)}
	m.kubelet = nodes.NewKubelet(client, version, m.byNode, nodes.Options{
		StartDelay:  cmp.Or(o.StartDelay, DefaultStartDelay),
		BadImages:   o.BadImages,
		EndlessJobs: o.EndlessJobs,
		AwaitsStart: o.AwaitsStart,
	})
	m.actors = []*actor.Actor{
		actor.New(schedulerName, scheduler.New(client, version)),
		actor.New(nodes.KubeletName, m.kubelet),
		actor.New(monitorName, &nodelifecycle.Monitor{Client: client, Version: version, ByNode: m.byNode, SilentSince: m.kubelet.SilentSince}),
	}
	return m
}

// Register adds nodes; with nil, DefaultNodes.
func (m *Machines) Register(ctx context.Context, all []Node) error {
	if all == nil {
		all = DefaultNodes()
	}
	for _, n := range all {
		var taints []corev1.Taint
		for _, t := range n.Taints {
			taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffectNoSchedule})
		}
		if err := m.kubelet.Register(kube.WithActor(ctx, nodes.KubeletName), n.Name, n.Zone, n.Labels, taints); err != nil {
			return fmt.Errorf("adding node %q: %w", n.Name, err)
		}
	}
	return nil
}

// Actors returns the actors, always in the same order.
func (m *Machines) Actors() []*actor.Actor { return slices.Clone(m.actors) }

// Observe shows the actors a write.
func (m *Machines) Observe(w kube.Write) {
	m.byNode.Observe(w)
	for _, a := range m.actors {
		a.Observe(w)
	}
	m.signal()
}

func (m *Machines) actor(name string) *actor.Actor {
	return m.actors[slices.IndexFunc(m.actors, func(a *actor.Actor) bool { return a.Name() == name })]
}

func (m *Machines) signal() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}
