package twin

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Pairing says what became of each pod between one family and another.
type Pairing struct {
	Before, After *Family
	Pairs         []*Pair
	byName        map[types.NamespacedName]*Pair
}

// Pair is one pod in both families. If it was added, Before is nil; if it was
// removed, After is.
type Pair struct {
	Before, After *Pod
	// Changes is empty unless it is in both.
	Changes []fieldpath.Change
}

// Pairs matches pods by name where names are stable, and the rest by likeness. A pod
// is only ever matched with one of its own workload, or of a workload that has taken
// the place of its own.
func Pairs(before, after *Family) *Pairing {
	p := &Pairing{Before: before, After: after, byName: map[types.NamespacedName]*Pair{}}
	unclaimed := slices.DeleteFunc(slices.Clone(after.Pods), func(a *Pod) bool { return before.Named(a.Pod) != nil })
	paired := map[*Pod]bool{}
	had, has := before.Replicas(), after.Replicas()
	succeeds := func(b, a *Pod) bool {
		if a.Stable != b.Stable {
			return false
		}
		workloadWasReplaced := has[b.Workload] == 0 && had[a.Workload] == 0
		return a.Workload == b.Workload || workloadWasReplaced
	}
	for _, b := range before.Pods {
		a := after.Named(b.Pod)
		if a == nil {
			a = nearest(slices.DeleteFunc(slices.Clone(unclaimed), func(a *Pod) bool { return !succeeds(b, a) }), b.Pod)
		}
		paired[a] = true
		p.add(&Pair{Before: b, After: a, Changes: Changes(b, a)})
	}
	for _, a := range after.Pods {
		if !paired[a] {
			p.add(&Pair{After: a})
		}
	}
	return p
}

// Changes returns what differs between two pods and is volatile in neither.
func Changes(before, after *Pod) []fieldpath.Change {
	if before == nil || after == nil {
		return nil
	}
	return slices.DeleteFunc(fieldpath.Diff(before.Fields, after.Fields), func(c fieldpath.Change) bool {
		return before.Volatile.Has(c.Path) || after.Volatile.Has(c.Path)
	})
}

func (p *Pairing) add(pair *Pair) {
	p.Pairs = append(p.Pairs, pair)
	for _, side := range pair.sides() {
		if side.Stable {
			p.byName[nameOf(side.Pod)] = pair
		}
	}
}

func (p *Pair) sides() []*Pod {
	return slices.DeleteFunc([]*Pod{p.Before, p.After}, func(side *Pod) bool { return side == nil })
}

// Either returns the pod as it was, or else as it became.
func (p *Pair) Either() *Pod { return p.sides()[0] }

// Latest returns the pod as it became, or else as it was.
func (p *Pair) Latest() *Pod { return cmp.Or(p.After, p.Before) }

// Of returns the pair that a live pod is an instance of, or nil if there are no
// pairs. A pod that neither family names, such as a surge pod, gets the nearest.
func (p *Pairing) Of(pod *effective.Pod) *Pair {
	if pair := p.byName[nameOf(pod)]; pair != nil {
		return pair
	}
	return effective.Nearest(p.Pairs, func(pair *Pair) int {
		return effective.Distance(nearest(pair.sides(), pod).Pod, pod)
	})
}

// Grown returns the volumes whose claims became larger.
func (p *Pair) Grown() (volumes []string) {
	if p.Before == nil || p.After == nil {
		return nil
	}
	for volume, size := range p.Before.Claims {
		if size.Cmp(p.After.Claims[volume]) < 0 {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}
