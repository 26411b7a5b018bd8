package daemonset

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// plan is the nodes that get a new pod, and the pods that go.
type plan struct {
	create []string
	remove []*corev1.Pod
}

func (pl plan) empty() bool { return len(pl.create)+len(pl.remove) == 0 }

func (p *pass) carryOut(ctx context.Context, pl plan) error {
	var err error
	for _, node := range pl.create {
		if _, err = p.client.Create(ctx, p.podFor(node)); err != nil {
			break
		}
	}
	return errors.Join(err, workload.Delete(ctx, p.client, pl.remove...))
}

// place gives each wanted node one pod, or while surging one old and one new.
func (p *pass) place() plan {
	pl := plan{remove: p.strays}
	surge, _ := p.budget()
	for _, s := range p.sites {
		var old, updated *corev1.Pod
		for _, pod := range s.pods {
			slot := &old
			if surge > 0 && p.updated(pod) {
				slot = &updated
			}
			switch {
			case pod.DeletionTimestamp != nil:
			case !s.allowed || podstatus.Finished(pod) || *slot != nil:
				pl.remove = append(pl.remove, pod)
			default:
				*slot = pod
			}
		}
		switch {
		// Without surge, a terminating pod keeps its successor waiting.
		case s.wanted && (len(s.pods) == 0 || surge > 0 && old == nil && updated == nil):
			pl.create = append(pl.create, s.node)
		case old != nil && updated != nil && (!podstatus.Ready(old) || p.available(updated)):
			pl.remove = append(pl.remove, old)
		}
	}
	return pl
}

// roll starts replacing the old pods that are down, and as many more as the
// budget allows. It runs only when place has nothing to do.
func (p *pass) roll() plan {
	surge, unavailable := p.budget()
	budget := unavailable
	if surge > 0 {
		budget = surge
	}
	var pl plan
	replace := func(s *site) {
		if surge > 0 && s.wanted {
			pl.create = append(pl.create, s.node)
		} else {
			old, _ := p.generations(s)
			pl.remove = append(pl.remove, old)
		}
	}
	var candidates []*site
	for _, s := range p.sites {
		switch old, updated := p.generations(s); {
		case !s.wanted && len(s.pods) == 0:
		case old == nil:
			if surge == 0 && (updated == nil || !p.available(updated)) {
				budget--
			}
		case updated != nil:
			budget--
		case !p.available(old):
			replace(s)
			if surge == 0 && p.version().Behaviour().BrokenDaemonsCount {
				budget--
			}
		default:
			candidates = append(candidates, s)
		}
	}
	for _, s := range candidates[:min(max(budget, 0), len(candidates))] {
		replace(s)
	}
	return pl
}

// generations returns the site's old and updated pods that are staying, or nil.
func (p *pass) generations(s *site) (old, updated *corev1.Pod) {
	for _, pod := range s.pods {
		switch {
		case pod.DeletionTimestamp != nil:
		case p.updated(pod):
			updated = pod
		default:
			old = pod
		}
	}
	return old, updated
}

// budget returns maxSurge and maxUnavailable as counts of nodes, rounded up.
func (p *pass) budget() (surge, unavailable int) {
	strategy := p.ds.Spec.UpdateStrategy.RollingUpdate
	if strategy == nil || p.ds.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return 0, 0
	}
	wanted := 0
	for _, s := range p.sites {
		if s.wanted {
			wanted++
		}
	}
	// Validation has refused whatever does not parse.
	surge, _ = intstr.GetScaledValueFromIntOrPercent(strategy.MaxSurge, wanted, true)
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(strategy.MaxUnavailable, wanted, true)
	return surge, unavailable
}
