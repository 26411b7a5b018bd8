package controller

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// Plan is the next step towards a set's spec.
type Plan struct {
	// Record asks for the newest revision to be stored.
	Record bool
	Retire []Retirement
	// Start lists the pods to create, group by group.
	Start [][]Member
	// Finished pods will never run again, and hold a name that is needed.
	Finished []*corev1.Pod
	Stranded []Stranded
	Prune    []*appsv1.ControllerRevision
}

// Retirement takes a group down, to be replaced or for good.
type Retirement struct {
	Group  int
	Pods   []*corev1.Pod
	Reason Reason
}

// Reason says why a group is taken down. It is also the reason of the event.
type Reason string

// The reasons.
const (
	ReasonOutdated Reason = "GroupOutdated"
	ReasonSurplus  Reason = "GroupSurplus"
	// ReasonBroken is for a group that cannot be completed at its own revision.
	ReasonBroken Reason = "GroupBroken"
)

func (p Plan) empty() bool {
	return !p.Record && len(p.Retire)+len(p.Start)+len(p.Finished)+len(p.Stranded)+len(p.Prune) == 0
}

// limits are a spec's numbers, with defaults filled in and conflicts resolved.
type limits struct {
	replicas, partition, surge, history int
	// floor is how many groups must stay available.
	floor int
}

func limitsOf(set *v1alpha1.GroupSet) limits {
	spec := &set.Spec
	replicas := int(ptr.Deref(spec.Replicas, 1))
	l := limits{
		replicas:  replicas,
		partition: min(int(spec.Rollout.Partition), replicas),
		surge:     int(spec.Rollout.MaxSurge),
		history:   int(ptr.Deref(spec.RevisionHistoryLimit, defaultHistoryLimit)),
		floor:     max(replicas-int(ptr.Deref(spec.Rollout.MaxUnavailable, 1)), min(int(spec.MinAvailable), replicas)),
	}
	if l.floor == replicas {
		// Otherwise no rollout could begin.
		l.surge = max(l.surge, 1)
	}
	return l
}

// due reports whether a group is to be replaced as soon as the budget allows.
func (l limits) due(g Group) bool {
	return g.Outdated && g.Index >= l.partition || g.mixed()
}

// planner spends one reconcile's budget.
type planner struct {
	*State
	limits
	// wanted is how many groups should exist now, surge included.
	wanted int
	// spare is how many more available groups may be taken down.
	spare int
	// slots is how many more groups may be on their way to the newest revision.
	// It keeps a revision that never comes up from claiming every old group that
	// is down for a moment.
	slots int
}

func planFor(s *State) Plan {
	plan := Plan{Record: s.keepsHistory && !holds(s.Stored, s.Newest.Hash), Prune: expired(s)}
	p := newPlanner(s)
	for _, g := range p.inTurn() {
		if reason, ok := p.retires(g); ok {
			plan.Retire = append(plan.Retire, Retirement{g.Index, p.toDelete(g, reason), reason})
		} else if g.Index < p.wanted {
			p.complete(g, &plan)
		}
	}
	// Groups go down from the highest index, but come up from the lowest.
	slices.SortFunc(plan.Start, func(a, b []Member) int { return cmp.Compare(a[0].Group, b[0].Group) })
	return plan
}

func newPlanner(s *State) *planner {
	p := &planner{State: s, limits: limitsOf(s.Set)}
	toReplace := 0
	for _, g := range s.Groups {
		if g.Available {
			p.spare++
		}
		if g.Index < p.replicas && (p.due(g) || g.Retiring && g.Available) {
			toReplace++
		}
	}
	p.spare -= p.floor
	p.wanted = p.replicas + min(p.surge, toReplace)
	p.slots = p.wanted - p.floor
	return p
}

// inTurn returns the groups in the order in which they get the budget: those
// already chosen, those that are down anyway, then the rest.
func (p *planner) inTurn() []Group {
	groups := slices.Clone(p.Groups)
	for i := p.replicas; i < p.wanted; i++ {
		if _, found := slices.BinarySearchFunc(p.Groups, i, func(g Group, i int) int { return cmp.Compare(g.Index, i) }); !found {
			groups = append(groups, Group{Index: i})
		}
	}
	for _, g := range groups {
		if g.Index >= p.partition && g.Index < p.wanted && !g.Available && (g.Retiring || !g.Outdated) {
			p.slots--
		}
	}
	rank := func(g Group) int {
		switch {
		case g.Retiring:
			return 0
		case !g.Available:
			return 1
		}
		return 2
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Index, a.Index)) })
	return groups
}

// retires decides whether a group goes now, and if so charges it to the budget.
func (p *planner) retires(g Group) (Reason, bool) {
	if len(g.Pods) == 0 {
		return "", false
	}
	reason := ReasonOutdated
	if g.Index >= p.wanted {
		reason = ReasonSurplus
	}
	_, known := p.Revision(hashOf(g.Pods[0]))

	switch {
	case g.Available:
		if p.spare <= 0 || reason != ReasonSurplus && !g.Retiring && !p.due(g) {
			return "", false
		}
		p.spare--
	case reason == ReasonSurplus || g.Retiring:
	case g.mixed() || !known && len(g.Pods) < groupSize(g.Pods[0]):
		reason = ReasonBroken
		p.slots--
	case p.due(g) && p.slots > 0:
		p.slots--
	default:
		return "", false
	}
	return reason, true
}

// toDelete spares the members of a mixed group that are already right.
func (p *planner) toDelete(g Group, reason Reason) []*corev1.Pod {
	if reason == ReasonSurplus || !g.mixed() {
		return g.Pods
	}
	return slices.DeleteFunc(slices.Clone(g.Pods), func(pod *corev1.Pod) bool { return hashOf(pod) == p.Newest.Hash })
}

// complete plans whatever a group that stays is missing.
func (p *planner) complete(g Group, plan *Plan) {
	if g.Available {
		return
	}
	for _, pod := range g.Pods {
		if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
			plan.Finished = append(plan.Finished, pod)
		}
	}
	rev, ok := p.revisionFor(g)
	if !ok {
		return
	}

	var start []Member
	earlierServe, allServe := true, true
	for _, m := range membersOf(p.Set, g.Index, rev) {
		if m.Ordinal == 0 {
			earlierServe = allServe
		}
		pod := g.pod(m.Name)
		allServe = allServe && pod != nil && serving(pod)
		switch {
		case pod == nil && (earlierServe || m.Role.Start == v1alpha1.StartImmediately):
			start = append(start, m)
		case pod != nil && stranded(m, pod):
			plan.Stranded = append(plan.Stranded, Stranded{m, pod})
		}
	}
	if len(start) > 0 {
		plan.Start = append(plan.Start, start)
	}
}

// revisionFor returns what a group's missing pods are built from, if they can be
// built yet.
func (p *planner) revisionFor(g Group) (revision.Revision, bool) {
	switch {
	case len(g.Pods) > 0:
		return p.Revision(hashOf(g.Pods[0]))
	case len(g.Terminating) > 0:
		// Two revisions of a group never run side by side.
		return revision.Revision{}, false
	case g.Index < p.partition:
		if current, ok := p.Revision(p.Set.Status.CurrentRevision); ok {
			return current, true
		}
	}
	return p.Newest, true
}
