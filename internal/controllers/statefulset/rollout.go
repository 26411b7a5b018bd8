package statefulset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
)

// converge fills gaps, then scales down, then updates. An OrderedReady set does
// one thing at a time, and nothing behind a pod that is not available: so a
// broken pod blocks even the update that would repair it.
func (p *pass) converge(ctx context.Context, pods []*corev1.Pod) error {
	replicas := make([]*corev1.Pod, *p.set.Spec.Replicas)
	var condemned []*corev1.Pod
	for _, pod := range pods {
		if i := p.ordinal(pod) - p.start(); i >= 0 && i < len(replicas) {
			replicas[i] = pod
		} else {
			condemned = append(condemned, pod)
		}
	}
	ordered := p.ordered()
	// A Parallel set works in batches of 1, 2, 4 and so on, until one fails.
	for from, size := 0, 1; from < len(replicas); {
		var errs []error
		for i := from; i < min(from+size, len(replicas)); i++ {
			errs = append(errs, p.maintain(ctx, p.start()+i, replicas[i]))
		}
		if err := errors.Join(errs...); err != nil || ordered && !p.serving(replicas[from]) {
			return err
		}
		if from += size; !ordered {
			size = min(2*size, workload.Burst)
		}
	}
	if err := p.scaleDown(ctx, condemned); err != nil || ordered && len(condemned) > 0 || !p.rolling() {
		return err
	}
	strategy := ptr.Deref(p.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	partition := min(int(ptr.Deref(strategy.Partition, 0)), len(replicas))
	if strategy.MaxUnavailable != nil {
		return p.updateSeveral(ctx, replicas, partition, strategy.MaxUnavailable)
	}
	return p.updateNext(ctx, replicas[partition:])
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

func (p *pass) scaleDown(ctx context.Context, condemned []*corev1.Pod) error {
	slices.SortFunc(condemned, func(a, b *corev1.Pod) int { return cmp.Compare(p.ordinal(b), p.ordinal(a)) })
	for _, pod := range condemned {
		if err := p.ownClaims(ctx, pod, true); err != nil {
			return err
		}
	}
	if p.ordered() && len(condemned) > 0 {
		// The highest may go while unavailable only if no lower one is so too.
		if !p.available(condemned[0]) && slices.ContainsFunc(condemned[1:], func(pod *corev1.Pod) bool { return !p.healthy(pod) }) {
			return nil
		}
		condemned = condemned[:1]
	}
	return workload.Delete(ctx, p.client, slices.DeleteFunc(slices.Clone(condemned), terminating)...)
}

// updateNext replaces the highest old pod, once all above it are healthy.
func (p *pass) updateNext(ctx context.Context, replicas []*corev1.Pod) error {
	for _, pod := range slices.Backward(replicas) {
		if p.outdated(pod) {
			return p.replace(ctx, pod)
		}
		if !p.healthy(pod) {
			break
		}
	}
	return nil
}

// updateSeveral replaces old pods from the highest, as far as the budget allows.
func (p *pass) updateSeveral(ctx context.Context, replicas []*corev1.Pod, partition int, maxUnavailable *intstr.IntOrString) error {
	budget, err := intstr.GetScaledValueFromIntOrPercent(maxUnavailable, len(replicas), false)
	if err != nil {
		return err
	}
	budget = max(budget, 1)
	for _, pod := range replicas {
		if !p.serving(pod) {
			budget--
		}
	}
	for _, pod := range slices.Backward(replicas[partition:]) {
		if !p.outdated(pod) {
			continue
		}
		// Replacing a pod that is down already costs nothing.
		if p.serving(pod) {
			if budget--; budget < 0 {
				continue
			}
		}
		if err := p.replace(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) replace(ctx context.Context, pod *corev1.Pod) error {
	err := workload.Delete(ctx, p.client, pod)
	if err == nil {
		p.countRevision(pod, -1)
	}
	return err
}

func (p *pass) outdated(pod *corev1.Pod) bool {
	return pod != nil && podstatus.Active(pod) && revisionOf(pod) != p.update.Name
}

func terminating(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func ready(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && podstatus.Ready(pod)
}

func (p *pass) available(pod *corev1.Pod) bool {
	return ready(pod) && podstatus.Available(pod, p.set.Spec.MinReadySeconds, p.alarm)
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
