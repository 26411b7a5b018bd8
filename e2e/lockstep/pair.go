//go:build e2e

// Package lockstep runs one workload on a real controller manager and on the
// simulator's controllers, a step at a time, and compares them after each.
//
// Neither side has a scheduler or a kubelet. A step is one act of a user or of a
// stand-in kubelet, so nothing depends on how fast either side is: the simulator
// works until it is idle, and the real cluster must then come to the same state.
package lockstep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// glance is how often the real cluster is looked at. It must match twice running,
// so that a state that it is only passing through is unlikely to count.
const glance = 100 * time.Millisecond

// proofOfLife is how many round trips the real controller manager must make
// while it stands still, so that a stalled machine is not taken for a difference.
const proofOfLife = 5

// Pair is one namespace, in a real cluster and in a simulated one.
type Pair struct {
	// Patience is how long the real side may stand still in a different state.
	Patience time.Duration

	real, simulated *side
	plane           *Real
	simulator       *simulator
	steps           []string
}

// NewPair makes the namespace on both sides.
func NewPair(ctx context.Context, r *Real, v kinds.Version, namespace string) (*Pair, error) {
	sim, err := newSimulator(v)
	if err != nil {
		return nil, err
	}
	p := &Pair{Patience: time.Minute, plane: r, simulator: sim, real: newSide(r, r.client, namespace), simulated: newSide(sim, sim.client, namespace)}
	return p, p.step(ctx, "create the namespace", func(s *side) error {
		return s.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	})
}

// Steps tells how many times the sides have been compared.
func (p *Pair) Steps() int { return len(p.steps) }

// PodsCreated counts the pods that the real cluster has had.
func (p *Pair) PodsCreated() int { return len(p.real.cluster.created(p.real.namespace)) }

// step does the same on both sides, and waits for them to agree.
func (p *Pair) step(ctx context.Context, what string, do func(*side) error) error {
	p.steps = append(p.steps, what)
	if err := do(p.simulated); err != nil {
		return p.failure("the simulator refused the last step: " + err.Error())
	}
	if err := do(p.real); err != nil {
		return p.failure("the real cluster refused the last step: " + err.Error())
	}
	if err := p.simulator.settle(ctx); err != nil {
		return p.failure(err.Error())
	}
	want := p.simulated.state()
	var last []string
	changed, pings := time.Now(), 0
	// The real side agrees once it has shown the simulator's state twice running.
	err := wait.PollUntilContextCancel(ctx, glance, true, func(ctx context.Context) (bool, error) {
		got := p.real.state()
		switch {
		case !slices.Equal(got, last):
			last, changed, pings = got, time.Now(), 0
		case slices.Equal(got, want):
			return true, nil
		case time.Since(changed) < p.Patience:
		case pings == proofOfLife:
			return false, errors.New(difference(got, want))
		default:
			pings++
			return false, p.plane.ping(ctx)
		}
		return false, nil
	})
	if err != nil {
		return p.failure(err.Error())
	}
	return nil
}

func (p *Pair) failure(what string) error {
	return fmt.Errorf("%s, after:\n  %s\n%s", p.real.namespace, strings.Join(p.steps, "\n  "), what)
}

// create makes a workload, or any other object.
func (p *Pair) create(ctx context.Context, what string, o client.Object) error {
	return p.step(ctx, what, func(s *side) error {
		o := o.DeepCopyObject().(client.Object)
		o.SetNamespace(s.namespace)
		return s.client.Create(ctx, o)
	})
}
