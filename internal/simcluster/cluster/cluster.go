// Package cluster assembles a simulated Kubernetes cluster: the API server, its
// nodes, and the built-in controllers, each an actor that moves when stepped.
package cluster

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// DefaultStartDelay is how long pods take to start unless Options say.
const DefaultStartDelay = 2 * time.Second

// Node is a machine of the cluster.
type Node struct {
	Name   string            `json:"name"`
	Zone   string            `json:"zone,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Taints []Taint           `json:"taints,omitempty"`
}

// Taint keeps off a node the pods that do not tolerate it. Its effect is NoSchedule.
type Taint struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

// DefaultNodes returns three nodes, each in its own zone.
func DefaultNodes() []Node {
	return []Node{{Name: "node-a", Zone: "zone-a"}, {Name: "node-b", Zone: "zone-b"}, {Name: "node-c", Zone: "zone-c"}}
}

// Options describe a cluster. The zero value is a usable one.
type Options struct {
	apiserver.Options
	// Nodes is DefaultNodes if nil.
	Nodes []Node
	// StartDelay is the time from a pod's binding to its readiness; zero means 2s.
	StartDelay time.Duration
	// BadImages cannot be pulled; nor can any whose registry host ends in ".invalid".
	BadImages []string
	// EndlessJobs keeps the pods of Jobs from finishing.
	EndlessJobs bool
	// AwaitsStart, if set, is true of the pods that stay unready until SetReady says otherwise.
	AwaitsStart func(*corev1.Pod) bool
}

// Cluster is a simulated cluster. Nothing happens in it unless its actors are
// stepped, by Run or by the caller.
type Cluster struct {
	API *apiserver.Server
	*Machines

	// publishers are among the actors, by the kind that each writes.
	publishers map[schema.GroupKind]publisher
}

// New returns an idle cluster with its nodes, default service accounts, and a
// default StorageClass named "standard".
func New(o Options) (*Cluster, error) {
	c := &Cluster{}
	o.Observer, o.BeforeRead = relay{c, o.Observer}, c.beforeRead
	c.API = apiserver.New(o.Options)
	c.Machines = NewMachines(c.API, c.API.Version, o)
	c.actors = c.newActors()
	c.replay(typed.Namespaces.GroupKind())

	ctx := context.Background()
	if err := c.Register(ctx, o.Nodes); err != nil {
		return nil, err
	}
	if _, err := c.API.Create(kube.WithActor(ctx, binderName), volume.StandardClass()); err != nil {
		return nil, fmt.Errorf("adding the default storage class: %w", err)
	}
	c.drain(ctx)
	return c, nil
}

// Run steps the actors as their work falls due, until ctx ends.
func (c *Cluster) Run(ctx context.Context) {
	for ctx.Err() == nil {
		var due <-chan time.Time
		if next, ok := c.drain(ctx); ok {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-c.wake:
		case <-due:
		}
	}
}

// drain steps the actors in turn until none is ready, and returns when the
// first will be again.
func (c *Cluster) drain(ctx context.Context) (next time.Time, delayed bool) {
	for busy := true; busy && ctx.Err() == nil; {
		busy, delayed = false, false
		for _, a := range c.actors {
			// Asked in this order, an item that falls due in between is not missed.
			if at, ok := a.NextAt(); ok && (!delayed || at.Before(next)) {
				next, delayed = at, true
			}
			// A turn is all that was ready, so that a workload's controller sees
			// its pods' changes in batches and not once for each.
			for range a.Ready() {
				a.Step(ctx, 0)
				busy = true
			}
		}
	}
	return next, delayed
}

// SetVersion replaces the control plane with that of another version. The new
// controllers look at every workload afresh.
func (c *Cluster) SetVersion(v kinds.Version) {
	c.API.SetVersion(v)
	c.replay(workloadKinds...)
}

// SetInjections is the API server's, for an injection of defaults: it changes how
// stored workloads read, so their controllers look at them afresh.
func (c *Cluster) SetInjections(injections []apiserver.Injection) {
	c.API.SetInjections(injections)
	c.replay(workloadKinds...)
}

// replay shows the actors every object of some kinds, as an informer's first list does.
func (c *Cluster) replay(groupKinds ...schema.GroupKind) {
	for _, kind := range groupKinds {
		for _, o := range c.API.List(kind, "") {
			c.show(kube.Write{Request: kube.Request{Verb: kube.List, Key: kube.KeyOf(o)}, After: o})
		}
	}
}

// show passes a write to the actors that are to know of it. A process runs in the place of the
// operator's own pod, so that pod only owns things and stands behind Services.
func (c *Cluster) show(w kube.Write) {
	if !kube.IsOperators(w.Object()) {
		c.Observe(w)
		return
	}
	c.actor(collectorName).Observe(w)
	for _, p := range c.publishers {
		p.Observe(w)
	}
	c.signal()
}

// relay passes what the API server reports to the actors, and to the caller's
// observer if there is one.
type relay struct {
	cluster *Cluster
	next    kube.Observer
}

func (r relay) Wrote(w kube.Write) {
	// The server makes its namespaces before there are actors, to whom New replays them.
	if r.cluster.Machines != nil {
		r.cluster.show(w)
	}
	if r.next != nil {
		r.next.Wrote(w)
	}
}

func (r relay) Refused(refusal kube.Refusal) {
	if r.next != nil {
		r.next.Refused(refusal)
	}
}

func (r relay) Unmodelled(actor, what string) {
	if r.next != nil {
		r.next.Unmodelled(actor, what)
	}
}
