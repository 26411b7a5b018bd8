package check

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// service follows which of one top-level object's pods serve.
type service struct {
	*judge
	root kube.Key
	declare.Declaration
	pods map[*timeline.Life]*serving
}

type serving struct {
	// unit is what the budget counts: the pod's group, or the pod.
	unit string
	up   bool
	// restarting is set from a restart in place until the pod goes unready.
	restarting bool
	// failedAt is the write by which it went down through no act of the operator's.
	failedAt int
}

// knowledge is how far an actor had heard, by resource, as its reconcile began.
type knowledge map[string]uint64

func (j *judge) unavailability() (found []Finding) {
	services := j.services()
	disruptions := map[int]disruption{}
	for _, d := range j.disruptions() {
		disruptions[d.at] = d
	}
	heard, known := map[string]knowledge{}, map[string]knowledge{}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Started:
			heard[fact.Actor] = knowledge{}
		case history.Delivery:
			heard[fact.Actor][fact.Resource] = fact.Revision
		case history.Reconcile:
			known[fact.Actor] = maps.Clone(heard[fact.Actor])
		case history.Settled:
			// On the wall clock no reconcile is seen to begin, but by now it has all sunk in.
			for actor, revisions := range heard {
				if fact.Quiet {
					known[actor] = maps.Clone(revisions)
				}
			}
		case history.Write:
			pod := j.Of(fact.Object().GetUID())
			if pod == nil || !pod.IsPod() || services[pod.Root] == nil {
				continue
			}
			d, disrupts := disruptions[at]
			if disrupts && !d.unwanted {
				found = append(found, services[pod.Root].judgeDisruption(d, known[fact.Actor])...)
			}
			services[pod.Root].follow(pod, at, disrupts && !d.unwanted)
		}
	}
	return found
}

func (j *judge) services() map[kube.Key]*service {
	services := map[kube.Key]*service{}
	for _, root := range j.Roots() {
		s := &service{judge: j, root: root, Declaration: j.declaration(root), pods: map[*timeline.Life]*serving{}}
		switch {
		case slices.ContainsFunc(j.Named(root), func(l *timeline.Life) bool { return slices.ContainsFunc(l.Versions, s.hasBudget) }):
			services[root] = s
		case s.MaxUnavailable == "" && s.MinAvailable == "":
			j.skip(declare.Unavailable, root, "no budget is declared")
		default:
			j.skip(declare.Unavailable, root, "the declared budget is not set in "+root.Name)
		}
	}
	return services
}

func (s *service) hasBudget(v timeline.Version) bool {
	_, most := s.MaxUnavailable.Number(v.Object, 0)
	_, least := s.MinAvailable.Number(v.Object, 0)
	return most || least
}

func (s *service) follow(pod *timeline.Life, at int, own bool) {
	state := s.pods[pod]
	if state == nil {
		state = &serving{unit: string(pod.At(at).GetUID())}
		if s.GroupLabel != "" {
			state.unit = s.groupOf(pod).name
		}
		s.pods[pod] = state
	}
	w := s.WriteAt(at)
	after, _ := w.After.(*corev1.Pod)
	ready := after != nil && history.Available(after)
	state.restarting = ready && (own || state.restarting && startedAt(pod, at) != at)
	switch up := ready && !state.restarting; {
	case own && state.up:
		state.up, state.failedAt = false, s.failureBeside(pod)
	case own || up:
		state.up, state.failedAt = up, 0
	case state.up:
		state.up, state.failedAt = false, at
	}
	if after == nil && state.failedAt == 0 {
		delete(s.pods, pod)
	}
}

// failureBeside returns when a fellow member of a pod's group failed, or 0. To take
// the rest of that group down is a repair, and costs no more than the failure did.
func (s *service) failureBeside(pod *timeline.Life) (at int) {
	for other, state := range s.pods {
		if other != pod && state.unit == s.pods[pod].unit && state.failedAt > pod.Created {
			at = max(at, state.failedAt)
		}
	}
	return at
}

// knew tells whether whoever acts at a moment has to answer for a write.
func (s *service) knew(known knowledge, write, at int) bool {
	w := s.WriteAt(write)
	resource, _ := meta.UnsafeGuessKindToResource(w.Key.WithVersion(""))
	return write < s.LastRest(at) || known[resource.Resource] >= w.Revision
}

func (s *service) judgeDisruption(d disruption, known knowledge) []Finding {
	victim := s.pods[d.pod]
	if victim == nil || !victim.up || !s.whole(d) {
		return nil
	}
	floor, wanted, ok := s.floor(d.at, known)
	if !ok {
		return nil
	}
	// A failure that it could not have known of is not held against it.
	up := map[string]int{}
	for _, state := range s.pods {
		if state.unit != victim.unit && (state.up || state.failedAt > 0 && !s.knew(known, state.failedAt, d.at)) {
			up[state.unit]++
		}
	}
	units, available := "pods", len(up)
	if s.GroupLabel != "" {
		units, available = "groups", 0
		for name, n := range up {
			if least, _ := s.sizes(group{s.root, name, true}, 0, d.at); n >= least {
				available++
			}
		}
	}
	if available >= floor {
		return nil
	}
	f := s.finding(d.at, d.at, s.root,
		fmt.Sprintf("a disruption left %d of %d %s available, and the budget requires %d", available, wanted, units, floor))
	f.Pods, f.cause = []string{podName(d.pod)}, fmt.Sprint(f.Step.Number, s.root)
	f.Notes = s.down(d, victim.unit)
	return []Finding{f}
}

// whole tells whether the disrupted pod's group was available.
func (s *service) whole(d disruption) bool {
	if s.GroupLabel == "" {
		return true
	}
	g := s.groupOf(d.pod)
	members := liveAt(s.groups()[g], d.at-1)
	_, most := s.sizes(g, s.LastRest(members[0].Created), members[len(members)-1].Created)
	return g.labeled && len(members) >= most && !slices.ContainsFunc(members, func(m *timeline.Life) bool { return !s.pods[m].up })
}

// floor returns how many units must stay available, of how many: by the most
// generous version of the object that the actor may have been going by.
func (s *service) floor(at int, known knowledge) (floor, wanted int, ok bool) {
	root := s.Find(s.root, at)
	if root == nil {
		return 0, 0, false
	}
	versions := root.Between(s.LastRest(at), at)
	for len(versions) > 1 && s.knew(known, versions[1].At, at) {
		versions = versions[1:]
	}
	floor = math.MaxInt
	for i, v := range versions {
		if i > 0 && !s.WriteAt(v.At).Substantial() && root.Key.Kind != "DaemonSet" {
			continue
		}
		replicas, least := s.replicas(v), 0
		if n, set := s.MaxUnavailable.Number(v.Object, replicas); set {
			least = replicas - int(math.Ceil(n))
		}
		if n, set := s.MinAvailable.Number(v.Object, replicas); set {
			least = max(least, min(int(n), replicas))
		}
		if least <= floor {
			floor, wanted = least, replicas
		}
	}
	return floor, wanted, true
}

func (s *service) replicas(v timeline.Version) int {
	if n, set := s.Replicas.Number(v.Object, 0); set {
		return int(n)
	}
	family := s.twinAt(v.At).Under(s.root)
	if s.GroupLabel != "" {
		return len(family.Sizes(s.GroupLabel))
	}
	return family.Len()
}

// down returns a note of the other pods that were out of service.
func (s *service) down(d disruption, except string) []string {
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
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	return []string{"already down: " + brief(names)}
}

// sizes returns the least and the most pods that a group has in the twins of the
// inputs between two moments.
func (j *judge) sizes(g group, from, to int) (least, most int) {
	least = math.MaxInt
	label := j.declaration(g.root).GroupLabel
	for _, inputs := range j.InputsBetween(from, to) {
		family := j.twin(j.SettingAt(to), inputs).Under(g.root)
		if !family.Up() {
			continue
		}
		sizes := family.Sizes(label)
		if size, ok := sizes[g.name]; ok {
			sizes = map[string]int{g.name: size}
		}
		for _, size := range sizes {
			least, most = min(least, size), max(most, size)
		}
	}
	return min(least, most), most
}

func brief(names []string) string {
	const shown = 6
	if len(names) > shown {
		names = append(slices.Clip(names[:shown]), fmt.Sprint("and ", len(names)-shown, " more"))
	}
	return strings.Join(names, ", ")
}
