package statefulset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// converge fills gaps, then scales down, then updates. An OrderedReady set does
// one thing at a time, and nothing behind a pod that is not available: so a
// broken pod blocks even the update that would repair it.
func (p *pass) converge(ctx context.Context) error {
	if done, err := p.maintainAll(ctx); !done {
		return err
	}
	if err := p.scaleDown(ctx); err != nil || p.ordered() && len(p.roster.condemned) > 0 || !p.rolling() {
		return err
	}
	strategy := ptr.Deref(p.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	partition := int(ptr.Deref(strategy.Partition, 0))
	if p.behaviour.StatefulSetBudget {
		return p.updateSeveral(ctx, partition, intstr.ValueOrDefault(strategy.MaxUnavailable, intstr.FromInt32(1)))
	}
	// The highest old pod goes, once all above it are healthy.
	if i := p.roster.updated.previous(p.replicas()); i >= partition && p.outdated(p.replica(i)) {
		return p.replace(ctx, p.replica(i))
	}
	return nil
}

// maintainAll tells whether it got to the last replica. A Parallel set works in
// batches of 1, 2, 4 and so on, until one fails.
func (p *pass) maintainAll(ctx context.Context) (done bool, err error) {
	quiet, batchEnd, batch := &p.roster.quiet, 1, 1
	for i := quiet.next(0); i < p.replicas(); i = quiet.next(i + 1) {
		if i >= batchEnd && err != nil {
			break
		}
		for ; i >= batchEnd; batchEnd += batch {
			batch = min(2*batch, workload.Burst)
		}
		failure, serving := p.maintain(ctx, p.start()+i, p.replica(i)), p.serving(p.replica(i))
		quiet.set(i, serving && failure == nil)
		if err = errors.Join(err, failure); p.ordered() && (!serving || err != nil) {
			return false, err
		}
	}
	return err == nil, err
}

// maintain looks after one ordinal, whose pod may be nil.
func (p *pass) maintain(ctx context.Context, ordinal int, pod *corev1.Pod) error {
	switch {
	case pod == nil:
		return p.createPod(ctx, ordinal)
	case podstatus.Finished(pod):
		return p.discard(ctx, pod)
	case pod.Status.Phase == corev1.PodPending:
		if err := p.createClaims(ctx, ordinal); err != nil {
			return err
		}
	}
	if p.ordered() && !p.serving(pod) {
		return nil
	}
	if err := p.repairIdentity(ctx, ordinal, pod); err != nil {
		return err
	}
	return p.ownClaims(ctx, pod, false)
}

// discard makes way for the successor of a finished pod.
func (p *pass) discard(ctx context.Context, pod *corev1.Pod) error {
	var err error
	if !terminating(pod) {
		err = p.replace(ctx, pod)
	}
	if err != nil || !p.behaviour.EagerReplacement {
		return err
	}
	p.status.Replicas--
	return fmt.Errorf("%s is not gone yet", kube.KeyOf(pod))
}

func (p *pass) scaleDown(ctx context.Context) error {
	var condemned []*corev1.Pod
	for _, ordinal := range slices.Backward(sets.List(p.roster.condemned)) {
		pod := p.roster.members[ordinal].pod
		if err := p.ownClaims(ctx, pod, true); err != nil {
			return err
		}
		condemned = append(condemned, pod)
	}
	if p.ordered() && len(condemned) > 0 {
		// The highest may go while unavailable only if no lower one is so too.
		if !p.available(condemned[0]) && slices.ContainsFunc(condemned[1:], func(pod *corev1.Pod) bool { return !p.healthy(pod) }) {
			return nil
		}
		condemned = condemned[:1]
	}
	return workload.Delete(ctx, p.client, slices.DeleteFunc(condemned, terminating)...)
}

// updateSeveral replaces old pods from the highest, as far as the budget allows.
func (p *pass) updateSeveral(ctx context.Context, partition int, maxUnavailable *intstr.IntOrString) error {
	budget, err := intstr.GetScaledValueFromIntOrPercent(maxUnavailable, p.replicas(), false)
	budget = max(budget, 1) - (p.replicas() - p.roster.serving.count())
	for i := p.replicas(); err == nil; {
		passedOver := p.roster.updated
		if budget <= 0 {
			if !p.behaviour.BrokenReplicasAreFree {
				break
			}
			// Replacing a pod that is down already costs nothing.
			passedOver = p.roster.serving
		}
		i = passedOver.previous(i)
		if i < partition {
			break
		}
		if pod := p.replica(i); p.outdated(pod) {
			err = p.replace(ctx, pod)
			if p.serving(pod) || !p.behaviour.BrokenReplicasAreFree {
				budget--
			}
		}
	}
	return err
}

// replace takes a pod that is not terminating.
func (p *pass) replace(ctx context.Context, pod *corev1.Pod) error {
	if err := workload.Delete(ctx, p.client, pod); err != nil {
		return err
	}
	if revisionOf(pod) == p.current.Name {
		p.status.CurrentReplicas--
	}
	if revisionOf(pod) == p.update.Name {
		p.status.UpdatedReplicas--
	}
	return nil
}

func (p *pass) outdated(pod *corev1.Pod) bool {
	return pod != nil && podstatus.Active(pod) && revisionOf(pod) != p.update.Name
}

func terminating(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func ready(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && podstatus.Ready(pod)
}

func (p *pass) available(pod *corev1.Pod) bool {
	return ready(pod) && actor.PodAvailable(pod, p.set.Spec.MinReadySeconds, p.alarm)
}

// serving tells whether a pod, which may be nil, is available and staying.
func (p *pass) serving(pod *corev1.Pod) bool {
	return pod != nil && !terminating(pod) && p.available(pod)
}

// healthy is serving, but in some versions without regard to minReadySeconds.
func (p *pass) healthy(pod *corev1.Pod) bool {
	if p.behaviour.ParallelAwaitsAvailable {
		return p.serving(pod)
	}
	return pod != nil && !terminating(pod) && ready(pod)
}
