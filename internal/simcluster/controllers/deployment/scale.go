package deployment

import (
	"cmp"
	"context"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// resized tells whether the replica count has changed since the ReplicaSets were sized.
func (p *pass) resized() bool {
	return slices.ContainsFunc(p.active(), func(rs *appsv1.ReplicaSet) bool {
		return metav1.HasAnnotation(rs.ObjectMeta, desiredAnnotation) && number(rs, desiredAnnotation) != p.replicas()
	})
}

// rescale follows the replica count without moving a rollout on.
func (p *pass) rescale(ctx context.Context) error {
	active, all := p.active(), p.all()
	switch {
	case len(all) == 0:
		return nil
	case len(active) <= 1:
		rs := append(active, all[len(all)-1])[0]
		if size(rs) == p.replicas() {
			return nil
		}
		return p.resize(ctx, rs, p.replicas())
	case p.latest != nil && size(p.latest) == p.replicas() && available(p.latest) == p.replicas() && number(p.latest, desiredAnnotation) == p.replicas():
		return p.emptyOld(ctx)
	case !p.rolling():
		return nil
	}
	for i, n := range p.shares(active) {
		if err := p.resize(ctx, active[i], n); err != nil {
			return err
		}
	}
	return nil
}

// shares divides a change of size among the active ReplicaSets, in proportion.
// It sorts them largest first, and returns their new sizes.
func (p *pass) shares(active []*appsv1.ReplicaSet) []int32 {
	var total int32
	if surge, _ := p.budget(); p.replicas() > 0 {
		total = p.replicas() + surge
	}
	left := total - sum(active, size)
	growing := left > 0
	slices.SortFunc(active, func(a, b *appsv1.ReplicaSet) int {
		age := workload.ByAge(a, b)
		if growing {
			age = -age
		}
		return cmp.Or(cmp.Compare(size(b), size(a)), age)
	})

	sizes := make([]int32, len(active))
	for i, rs := range active {
		var change int32
		if before := cmp.Or(number(rs, maxAnnotation), p.d.Status.Replicas); before > 0 && left != 0 {
			change = int32(math.Round(float64(size(rs))*float64(total)/float64(before))) - size(rs)
			if growing {
				change = min(change, left)
			} else {
				change = max(change, left)
			}
		}
		sizes[i], left = size(rs)+change, left-change
	}
	sizes[0] = max(0, sizes[0]+left)
	return sizes
}
