//go:build e2e

package lockstep

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Resident is a settled workload of three pods that lives through version changes.
type Resident struct {
	rollout *rollout
	changes int
}

// StatefulSet installs a StatefulSet.
func (p *Pair) StatefulSet(ctx context.Context) (*Resident, error) {
	return p.install(ctx, &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{
		Selector: selector(), Template: template(), Replicas: new(int32(3)), ServiceName: name,
	}})
}

// Deployment installs a Deployment.
func (p *Pair) Deployment(ctx context.Context) (*Resident, error) {
	return p.install(ctx, &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Selector: selector(), Template: template(), Replicas: new(int32(3))}})
}

// DaemonSet installs a DaemonSet.
func (p *Pair) DaemonSet(ctx context.Context) (*Resident, error) {
	ds := &appsv1.DaemonSet{Spec: appsv1.DaemonSetSpec{Selector: selector(), Template: template()}}
	ds.Spec.Template.Spec.NodeSelector = map[string]string{poolLabel: "large"}
	return p.install(ctx, ds)
}

// RolledBackDaemonSet installs a DaemonSet, gives it a bad image, and rolls it
// back. Two of its pods are then older than its template's generation.
func (p *Pair) RolledBackDaemonSet(ctx context.Context) (*Resident, error) {
	resident, err := p.DaemonSet(ctx)
	if err != nil {
		return nil, err
	}
	r := resident.rollout
	return resident, perform(ctx, r.falseStart, r.playOut)
}

func (p *Pair) install(ctx context.Context, o client.Object) (*Resident, error) {
	r := p.newRollout(0, 0)
	if err := r.start(ctx, o); err != nil {
		return nil, err
	}
	return &Resident{rollout: r}, r.playOut(ctx)
}

// Follow takes the simulator to the version that the real cluster has just been
// restarted as, and returns how many pods both sides then replace.
func (w *Resident) Follow(ctx context.Context, v kinds.Version) (int, error) {
	r := w.rollout
	before := len(r.simulator.created(r.simulated.namespace))
	r.simulator.SetVersion(v)
	// The real controller proves that it has looked by observing a harmless edit.
	w.changes++
	if err := r.patch(ctx, `{"spec":{"revisionHistoryLimit":%d}}`, 10+w.changes); err != nil {
		return 0, err
	}
	err := r.playOut(ctx)
	return r.PodsCreated() - before, err
}
