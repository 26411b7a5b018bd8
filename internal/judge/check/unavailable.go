package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// availability follows which of one top-level object's pods serve.
type availability struct {
	*judge
	root kube.Key
	declare.Declaration
	pods  map[*timeline.Life]*serving
	units map[string]*unit
	// unitsUp counts the units that have a pod up, and failed has the pods with a failedAt.
	unitsUp int
	failed  sets.Set[*serving]
	*budget
}

// unit is what the budget counts: a group, or a pod.
type unit struct {
	name string
	up   int
}

// serving is what is known of one pod.
type serving struct {
	unit *unit
	up   bool
	// restarting is set from a restart in place until the pod goes unready.
	restarting bool
	// failedAt is the write by which it went down through no act of the operator's.
	failedAt int
}

// knowledge is how far an actor had heard, by resource, as its reconcile began.
type knowledge map[string]uint64

// unavailability goes through the history once. It keeps count of each object's pods that
// serve, and at each disruption compares what is left with the budget.
//
// An operator answers only for what it could have known. If a pod fails, and the operator
// takes another down before its watch has delivered that failure, no operator could have
// done better. So this also follows how far each process had heard when its reconcile began.
func (j *judge) unavailability() (found []violation) {
	objects := j.budgeted()
	for _, root := range j.Roots() {
		if objects[root] == nil {
			found = append(found, j.blackouts(root)...)
		}
	}
	disruptions := map[int]disruption{}
	for _, d := range j.withdrawals() {
		disruptions[d.at] = d
	}
	heard, known := map[string]knowledge{}, map[string]knowledge{}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Started:
			heard[fact.Actor] = knowledge{}
		case history.Delivery:
			heard[fact.Actor][fact.Resource] = fact.ResourceVersion
		case history.Reconcile:
			known[fact.Actor] = maps.Clone(heard[fact.Actor])
		case history.Settled:
			// On the wall clock no reconcile is seen to begin, but by now it has all sunk in.
			if !fact.Quiet {
				break
			}
			for actor, resourceVersions := range heard {
				known[actor] = maps.Clone(resourceVersions)
			}
		case history.Write:
			pod := j.Of(fact.Object().GetUID())
			if pod == nil || !pod.IsPod() || objects[pod.Root] == nil {
				continue
			}
			d, disrupts := disruptions[at]
			if disrupts {
				found = append(found, objects[pod.Root].judgeDisruption(d, known[fact.Actor])...)
			}
			objects[pod.Root].follow(pod, at, disrupts && !j.unwanted(d))
		}
	}
	return found
}

// budgeted returns the top-level objects that have a declared budget.
func (j *judge) budgeted() map[kube.Key]*availability {
	objects := map[kube.Key]*availability{}
	for _, root := range j.Roots() {
		s := &availability{
			judge: j, root: root, Declaration: j.declaration(root),
			pods: map[*timeline.Life]*serving{}, units: map[string]*unit{}, failed: sets.New[*serving](),
		}
		s.budget = &budget{edits: map[*timeline.Life][]timeline.Version{}, floors: map[int]floor{}}
		switch {
		case j.hasBudget(root):
			objects[root] = s
		case s.MaxUnavailable != "" || s.MinAvailable != "":
			j.notSet = appendNew(j.notSet, checkFor(Unavailable, root)+": the declared budget is not set in "+root.Name)
		}
	}
	return objects
}

// follow takes in a write to a pod. own is set if the write is a disruption that counts
// against the budget.
func (s *availability) follow(pod *timeline.Life, at int, own bool) {
	state := s.pods[pod]
	if state == nil {
		state = &serving{unit: &unit{}}
		if name := s.groupOf(pod).name; s.GroupLabel != "" {
			s.units[name] = cmp.Or(s.units[name], &unit{name: name})
			state.unit = s.units[name]
		}
		s.pods[pod] = state
	}
	s.count(state, -1)
	defer s.count(state, 1)
	w := s.WriteAt(at)
	after, _ := w.After.(*corev1.Pod)
	ready := serves(after)
	// A pod that is restarted in place may read as ready until the kubelet catches up. It is
	// down from the operator's write until its containers have started again.
	stillRestarting := ready && state.restarting && startedAt(pod, at) != at
	beginsRestart := ready && own
	state.restarting = beginsRestart || stillRestarting
	up := ready && !state.restarting
	switch {
	case own && state.up:
		// It was taken down.
		state.up, state.failedAt = false, s.failureBeside(pod)
	case own || up:
		state.up, state.failedAt = up, 0
	case state.up:
		// It failed by itself.
		state.up, state.failedAt = false, at
	}
	if after == nil && state.failedAt == 0 {
		delete(s.pods, pod)
	}
}

// count takes a pod into the totals, or out of them.
func (s *availability) count(state *serving, n int) {
	s.failed.Delete(state)
	if n > 0 && state.failedAt > 0 {
		s.failed.Insert(state)
	}
	if state.up {
		s.unitsUp -= min(state.unit.up, 1)
		state.unit.up += n
		s.unitsUp += min(state.unit.up, 1)
	}
}

// failureBeside returns when a fellow member of a pod's group failed, or 0. To take
// the rest of that group down is a repair, and costs no more than the failure did.
func (s *availability) failureBeside(pod *timeline.Life) (at int) {
	for other := range s.failed {
		if other.unit == s.pods[pod].unit && other.failedAt > pod.Created {
			at = max(at, other.failedAt)
		}
	}
	return at
}

// knew tells whether whoever acts at a moment has to answer for a write.
func (s *availability) knew(known knowledge, write, at int) bool {
	w := s.WriteAt(write)
	resource, _ := meta.UnsafeGuessKindToResource(w.Key.WithVersion(""))
	return write < s.LastRest(at) || known[resource.Resource] >= w.ResourceVersion
}

// overdraft is the disruption of a pod that served, which leaves fewer units available
// than the budget requires. It is a candidate for unavailable.
type overdraft struct {
	*availability
	disruption
	owner  *timeline.Life
	victim *unit
	// known is how far whoever disrupted the pod had heard.
	known knowledge
}

// judgeDisruption returns a violation if the pod served, and too little is left without it.
func (s *availability) judgeDisruption(d disruption, known knowledge) []violation {
	victim, root := s.pods[d.pod], s.Find(s.root, d.at)
	if victim == nil || !victim.up || root == nil {
		return nil
	}
	// With a label, the budget counts groups, and a pod without it is in none.
	if s.GroupLabel != "" && !s.groupOf(d.pod).labeled {
		return nil
	}
	if s.availableBeside(victim.unit, d.at, nil) >= s.floorOf(root.Since(d.at)[0]).least {
		return nil
	}
	o := overdraft{s, d, root, victim.unit, known}
	if overdraftExcuses.excused(s.judge, s.root, o) {
		return nil
	}
	available, floor := o.asKnown()
	units := "pods"
	if s.GroupLabel != "" {
		units = "groups"
	}
	f := s.violation(d.at, d.at, s.root,
		fmt.Sprintf("a disruption left %d of %d %s available, and the budget requires %d", available, floor.replicas, units, floor.least))
	f.Pods, f.cause = []string{podName(d.pod)}, fmt.Sprint(f.Step.Number, s.root)
	f.Notes = s.down(d, victim.unit)
	return []violation{f}
}

// asKnown returns what was available and required, for all that the actor knew.
func (o overdraft) asKnown() (available int, required floor) {
	unheardOf := map[*unit]int{}
	for state := range o.failed {
		if !o.knew(o.known, state.failedAt, o.at) {
			unheardOf[state.unit]++
		}
	}
	return o.availableBeside(o.victim, o.at, unheardOf), o.floorAt(o.owner, o.at, o.known)
}

// availableBeside counts the other units, as if so many of each one's pods had not failed.
func (s *availability) availableBeside(victim *unit, at int, unheardOf map[*unit]int) (available int) {
	if s.GroupLabel == "" {
		return s.unitsUp - 1 + len(unheardOf)
	}
	for _, u := range s.units {
		if up := u.up + unheardOf[u]; u != victim && up > 0 {
			if least, _ := s.sizes(group{s.root, u.name, true}, 0, at); up >= least {
				available++
			}
		}
	}
	return available
}

func (j *judge) noLongerWanted(o overdraft) bool { return j.unwanted(o.disruption) }

// notYetHeard is for a failure, or a tightening of the budget, that the actor could not
// have known of.
func (*judge) notYetHeard(o overdraft) bool {
	available, required := o.asKnown()
	return available >= required.least
}

// groupWasDown tells whether the pod's group was out of service already, so that the
// disruption cost nothing.
func (j *judge) groupWasDown(o overdraft) bool {
	if o.GroupLabel == "" {
		return false
	}
	g, members, from, to := o.members()
	someDown := slices.ContainsFunc(members, func(m *timeline.Life) bool { return !o.pods[m].up })
	return someDown || len(members) < j.fullSize(g, from, to)
}

func (j *judge) groupMayLackMembers(o overdraft) bool {
	if o.GroupLabel == "" {
		return false
	}
	g, members, from, to := o.members()
	return len(members) < j.suspectedSize(g, from, to)
}

// members returns the disrupted pod's group, and the moments between which it was built.
func (o overdraft) members() (g group, members []*timeline.Life, from, to int) {
	g = o.groupOf(o.pod)
	members = timeline.Running(o.groups()[g], o.at-1)
	return g, members, o.LastRest(members[0].Created), members[len(members)-1].Created
}

// down returns a note of the other pods that were out of service.
func (s *availability) down(d disruption, except *unit) []string {
	var names []string
	for pod, state := range s.pods {
		switch {
		case state.up || state.unit == except || !pod.Exists(d.at):
		case pod.Live(d.at):
			names = append(names, pod.Key.Name+" (not ready)")
		default:
			names = append(names, pod.Key.Name+" (terminating)")
		}
	}
	slices.Sort(names)
	if len(names) == 0 {
		return nil
	}
	return []string{"already down: " + brief(names)}
}

func brief(names []string) string {
	const shown = 6
	return strings.Join(printable.First(names, shown, strings.Clone), ", ")
}
