package deployment

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// budget returns maxSurge and maxUnavailable as counts: zero, for Recreate.
func (p *pass) budget() (surge, unavailable int32) {
	if !p.rolling() {
		return 0, 0
	}
	// Validation has refused whatever does not parse.
	strategy := p.d.Spec.Strategy.RollingUpdate
	up, _ := intstr.GetScaledValueFromIntOrPercent(strategy.MaxSurge, int(p.replicas()), true)
	down, _ := intstr.GetScaledValueFromIntOrPercent(strategy.MaxUnavailable, int(p.replicas()), false)
	if up == 0 && down == 0 {
		down = 1
	}
	return int32(up), min(int32(down), p.replicas())
}

// rollingUpdate grows the latest ReplicaSet if it can, and else shrinks the old.
func (p *pass) rollingUpdate(ctx context.Context) error {
	surge, unavailable := p.budget()
	room := func() int32 { return max(0, p.replicas()+surge-sum(p.all(), size)) }
	if p.latest == nil {
		if err := p.createLatest(ctx, min(room(), p.replicas())); err != nil {
			return err
		}
	}
	if want := min(size(p.latest)+room(), p.replicas()); want != size(p.latest) {
		return p.resize(ctx, p.latest, want)
	}

	minAvailable := p.replicas() - unavailable
	spare := sum(p.old, size) + available(p.latest) - minAvailable
	if spare <= 0 {
		return nil
	}
	// Old pods that are down go first, since that costs no availability.
	for _, rs := range p.old {
		down := size(rs) - available(rs)
		if size(rs) == 0 || down == 0 || spare == 0 {
			continue
		}
		if down < 0 {
			// Its status has yet to follow its last scale-down.
			return nil
		}
		n := min(spare, down)
		spare -= n
		if err := p.resize(ctx, rs, size(rs)-n); err != nil {
			return err
		}
	}
	surplus := sum(p.all(), available) - minAvailable
	for _, rs := range p.old {
		if n := min(surplus, size(rs)); n > 0 {
			surplus -= n
			if err := p.resize(ctx, rs, size(rs)-n); err != nil {
				return err
			}
		}
	}
	return nil
}

// recreate starts no new pod until every old one has stopped.
func (p *pass) recreate(ctx context.Context) error {
	if sum(p.old, size) > 0 {
		return p.emptyOld(ctx)
	}
	if slices.ContainsFunc(p.old, p.stillRuns) {
		return nil
	}
	if p.latest == nil {
		return p.createLatest(ctx, p.replicas())
	}
	if size(p.latest) == p.replicas() {
		return nil
	}
	return p.resize(ctx, p.latest, p.replicas())
}

func (p *pass) emptyOld(ctx context.Context) error {
	for _, rs := range p.old {
		if size(rs) > 0 {
			if err := p.resize(ctx, rs, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) stillRuns(rs *appsv1.ReplicaSet) bool {
	set := kube.KeyOf(rs)
	p.recreating.Wait(kube.KeyOf(p.d), set)
	return rs.Status.Replicas > 0 || slices.ContainsFunc(p.pods.Get(set.String()), func(pod *corev1.Pod) bool { return !podstatus.Finished(pod) })
}

// resize writes a ReplicaSet's size, and keeps the result in the pass.
func (p *pass) resize(ctx context.Context, rs *appsv1.ReplicaSet, n int32) error {
	updated, err := typed.Update(ctx, p.client, rs, func(rs *appsv1.ReplicaSet) { p.setSize(rs, n) })
	if err != nil {
		return err
	}
	if i := slices.Index(p.old, rs); i >= 0 {
		p.old[i] = updated
	} else {
		p.latest = updated
	}
	return nil
}

// setSize also records the Deployment's size, by which a later sync can tell
// that it was scaled.
func (p *pass) setSize(rs *appsv1.ReplicaSet, n int32) {
	surge, _ := p.budget()
	rs.Spec.Replicas = &n
	metav1.SetMetaDataAnnotation(&rs.ObjectMeta, desiredAnnotation, fmt.Sprint(p.replicas()))
	metav1.SetMetaDataAnnotation(&rs.ObjectMeta, maxAnnotation, fmt.Sprint(p.replicas()+surge))
}
