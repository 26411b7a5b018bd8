package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// disruption is a pod deleted, evicted, restarted in place or taken out of readiness, by
// anyone but the user. Each is a candidate for spurious-rollout.
type disruption struct {
	at  int
	pod *timeline.Life
}

func (j *judge) findDisruptions() []disruption {
	return slices.DeleteFunc(slices.Clone(j.withdrawals()), func(d disruption) bool { return j.outcome(d) != d })
}

// unwanted tells whether the user no longer wants the pod at all.
func (j *judge) unwanted(d disruption) bool {
	d = j.outcome(d)
	return j.ownerDeleted(d) || j.suspended(d) || j.scaledDown(d)
}

// ownerDeleted tells whether the user deleted the pod's namespace or one of its owners.
func (j *judge) ownerDeleted(d disruption) bool {
	namespace := j.Find(kube.Key{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: d.pod.Key.Namespace}, d.at)
	if namespace != nil && namespace.Doomed < d.at {
		return true
	}
	present := j.Owners(d.pod, d.at-1)
	// The top-level object may have been deleted since it last owned the pod.
	for _, owner := range slices.Concat(present, j.Owners(d.pod, d.pod.Created)) {
		if owner.Doomed >= d.at {
			continue
		}
		byUser := owner.Key == d.pod.Root || j.WriteAt(owner.Doomed).Actor == history.User
		// A pod that was orphaned, and has outlived a rest, owes nothing to that owner.
		underWay := owner.Doomed > j.LastRest(d.at) || owner.Exists(d.at) || slices.Contains(present, owner)
		if byUser && underWay {
			return true
		}
	}
	return false
}

// suspended tells whether the pod's top-level object has been suspended in its lifetime.
func (j *judge) suspended(d disruption) bool {
	suspended, root := j.declaration(d.pod.Root).Suspended, j.Find(d.pod.Root, d.at)
	if suspended == "" || root == nil {
		return false
	}
	// A suspension that was lifted before the last rest has been dealt with. One from
	// since then counts even if the pod is younger, as it may not have been seen yet.
	versions := root.Between(j.LastRest(d.at), d.at)
	return slices.ContainsFunc(versions, func(v timeline.Version) bool { return suspended.True(v.Object) })
}

// scaledDown tells whether an edit that is not yet carried out removes the pod.
func (j *judge) scaledDown(d disruption) bool {
	if j.spent.scaledDown == nil {
		// A scale-down accounts for only so many pods, and they are taken in order.
		j.spent.scaledDown = map[disruption]bool{}
		removed := map[removal]int{}
		for _, each := range j.disruptions() {
			j.spent.scaledDown[each] = j.WriteAt(each.at).Removes() && !j.ownerDeleted(each) && !j.suspended(each) && j.takeRemoval(each, removed)
		}
	}
	return j.spent.scaledDown[d]
}

// removal is the unnamed pods that an edit removes from a workload, or from one pair.
type removal struct {
	effect   *effect
	workload kube.Key
	pair     *twin.Pair
}

// takeRemoval finds an edit that removes the pod, and counts the pod against it.
func (j *judge) takeRemoval(d disruption, removed map[removal]int) bool {
	take := func(r removal, limit int) bool {
		if removed[r] >= limit {
			return false
		}
		removed[r]++
		return true
	}
	since := max(j.regularAt(d), j.LastRest(d.pod.Created))
	view := j.view(d.pod, d.at-1, d.pod.Created)
	for _, e := range slices.Backward(j.EditsUpTo(d.at)) {
		if e.At < since {
			break
		}
		f := j.effect(e, j.SettingAt(e.At), d.pod.Root)
		pair := f.Of(view)
		if pair == nil || pair.Before == nil {
			continue
		}
		var removes bool
		switch {
		case f.resizes && !pair.Before.Stable:
			// Pods without names of their own may differ by an index, and any may go.
			limit := f.Before.Unnamed(pair.Before.Workload)
			limit -= f.After.Unnamed(pair.Latest().Workload)
			removes = take(removal{effect: f, workload: pair.Before.Workload}, limit)
		case pair.After == nil:
			// A surge pod is paired with the nearest pod, whose removal is not its own.
			removes = !pair.Before.Stable || f.Before.Named(view) != nil || f.After.Len() == 0
		default:
			removes = take(removal{effect: f, pair: pair}, pair.Before.Count-pair.After.Count)
		}
		if removes {
			return true
		}
	}
	return false
}

// regularAt returns the last rest at which the pod was one of no more pods than
// its twin has, all of them ready; or -1.
func (j *judge) regularAt(d disruption) int {
	for rest := j.LastRest(d.at); rest > d.pod.Created; rest = j.LastRest(rest) {
		key := restKey{d.pod.Root, rest}
		regular, known := j.regular[key]
		if !known {
			pods := j.Running(d.pod.Root, rest)
			regular = allAvailable(pods, rest) && !j.hasSurplus(d.pod.Root, rest)
			j.regular[key] = regular
		}
		if regular {
			return rest
		}
	}
	return -1
}

func (j *judge) hasSurplus(root kube.Key, rest int) bool {
	rest = j.sameSince(root, rest)
	return !j.isFreshInstall(root, rest) && len(j.Running(root, rest)) > j.twinAt(rest).Under(root).Len()
}

// surplus tells whether the pod is a surge pod, or otherwise one too many.
func (j *judge) surplus(d disruption) bool {
	if j.regularAt(d) >= 0 || j.heldByAutoscaler(d) {
		return false
	}
	view := j.view(d.pod, d.at-1, d.pod.Created)
	for _, inputs := range j.InputsBetween(d.pod.Created, d.at) {
		t := j.twin(j.SettingAt(d.pod.Created), inputs)
		family := t.Under(d.pod.Root)
		if t.Restless || family.Named(view) != nil {
			continue
		}
		match := family.Match(view)
		if match == nil || match.Stable || j.outnumbers(d, family, match) {
			return true
		}
	}
	return false
}

// outnumbers is surplus for pods whose names say nothing. A pod that makes way
// for a younger one of another revision is being replaced, not trimmed.
func (j *judge) outnumbers(d disruption, family *twin.Family, match *twin.Pod) bool {
	pods := slices.DeleteFunc(j.Running(d.pod.Root, d.at-1), func(o *timeline.Life) bool { return o.Workload != d.pod.Workload })
	if len(pods) <= family.Count(func(p *twin.Pod) bool { return p.Workload == match.Workload }) {
		return false
	}
	view := j.view(d.pod, d.at-1, d.pod.Created)
	isNewRevision := func(c fieldpath.Change) bool { return !j.isReal(c) && !match.Volatile.Has(c.Path) }
	return !slices.ContainsFunc(pods, func(o *timeline.Life) bool {
		other := j.view(o, d.at-1, o.Created)
		return o.Created > d.pod.Created && family.Match(other) == match &&
			slices.ContainsFunc(fieldpath.Diff(view.Fields, other.Fields), isNewRevision)
	})
}
