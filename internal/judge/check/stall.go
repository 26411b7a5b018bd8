package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// stall is a pod that is not ready at a rest, or a top-level object with too few pods.
// It is a candidate for unsettled.
type stall struct {
	root kube.Key
	rest int
	// pod is nil if pods are missing.
	pod *timeline.Life
	// obstacles has what keeps the object's pods from starting, by their group's name.
	obstacles map[string]sets.Set[obstacle]
}

// stalls judges every top-level object at a rest.
func (j *judge) stalls(rest int) (found []violation) {
	// Stored pods need not be as a fresh install would make them.
	if j.Restored {
		return nil
	}
	for _, root := range union(slices.Clone(j.Roots()), j.InputsAt(rest).Keys(), func(k kube.Key) kube.Key { return k }) {
		stuck := j.stuckPods(root, rest)
		found = append(found, stuck...)
		if len(stuck) > 0 {
			continue
		}
		// If the release has not touched the object since it took over, stranded says so.
		if f, short := j.shortfall(root, rest); short && !j.neglected(root, rest) {
			found = append(found, f)
		}
	}
	return found
}

// stuckPods finds the pods that stay terminating, or unready with no excuse.
func (j *judge) stuckPods(root kube.Key, rest int) (found []violation) {
	report := func(pod *timeline.Life, blamed int, summary, detail string) {
		f := j.violation(rest, blamed, root, summary)
		f.Pods, f.Notes = []string{podName(pod)}, append([]string{pod.Key.Name + ": " + detail}, j.lastComplaint(rest)...)
		f.cause = fmt.Sprint(root, summary)
		found = append(found, f)
	}
	var obstacles map[string]sets.Set[obstacle]
	for _, pod := range j.PodsUnder(root) {
		switch {
		case !pod.Exists(rest):
		case pod.Live(rest) && isUp(pod.Pod(rest)):
		case !pod.Live(rest):
			report(pod, pod.Doomed, "pods stay terminating", fmt.Sprint("its finalizers are ", pod.Pod(rest).Finalizers))
		default:
			if obstacles == nil {
				obstacles = j.obstacles(root, rest)
			}
			if !stallExcuses.excused(j, root, stall{root, rest, pod, obstacles}) {
				report(pod, pod.Created, "pods stay unready, for no reason that the inputs state", whyUnready(pod.Pod(rest)))
			}
		}
	}
	return found
}

// shortfall returns a finding if an object has fewer pods than its twin, and no excuse.
func (j *judge) shortfall(root kube.Key, rest int) (f violation, found bool) {
	if j.isYetToCome(root, rest) || j.isFreshInstall(root, rest) || j.keptItsPods(root, rest) {
		return f, false
	}
	present := 0
	for _, pod := range j.PodsUnder(root) {
		if pod.Exists(rest) {
			present++
		}
	}
	family := j.twinAt(rest).Under(root)
	want := unfinished(family)
	if present >= want || stallExcuses.excused(j, root, stall{root, rest, nil, j.obstacles(root, rest)}) {
		return f, false
	}
	f = j.violation(rest, rest, root, fmt.Sprintf("there are %d pods, where a fresh install has %d", present, want))
	f.Pods, f.Notes, f.cause = j.missing(family, rest), j.lastComplaint(rest), fmt.Sprint(root, "fewer")
	return f, true
}

func unfinished(family *twin.Family) int {
	return family.Count(func(p *twin.Pod) bool { return !podstatus.Finished(p.Object) })
}

func (j *judge) missing(family *twin.Family, at int) (names []string) {
	for _, p := range family.Pods {
		if p.Stable && j.Find(kube.KeyOf(p.Object), at) == nil {
			names = append(names, p.Object.Namespace+"/"+p.Object.Name)
		}
	}
	return names
}

// obstacles goes by the twin for what the inputs state, not by the live pods: one that
// is still stuck on a bad image that the user has taken back is a finding.
func (j *judge) obstacles(root kube.Key, rest int) map[string]sets.Set[obstacle] {
	all := map[string]sets.Set[obstacle]{}
	add := func(group string, o obstacle) {
		if o != noObstacle {
			all[group] = all[group].Union(sets.New(o))
		}
	}
	for _, p := range j.twinAt(rest).Under(root).Pods {
		add(groupName(j.declaration(root), p.Object.Labels, p.Workload), j.statedObstacle(p.Object, root, rest))
	}
	for _, pod := range j.Running(root, rest) {
		add(j.groupOf(pod).name, j.liveObstacle(pod, rest))
	}
	return all
}

// stalledBy returns the excuse for an obstacle in the pod's own group. Pods that are
// missing may be missing for an obstacle in any.
func stalledBy(o obstacle) func(*judge, stall) bool {
	return func(j *judge, s stall) bool {
		if s.pod != nil {
			return s.obstacles[j.groupOf(s.pod).name].Has(o)
		}
		for _, obstacles := range s.obstacles {
			if obstacles.Has(o) {
				return true
			}
		}
		return false
	}
}

func (*judge) stalledByOtherGroup(s stall) bool { return len(s.obstacles) > 0 }

func (j *judge) fewerUnderHold(s stall) bool { return s.pod == nil && j.onHold(s.root, s.rest) }

func (j *judge) stalledByInvalidInput(s stall) bool {
	return slices.ContainsFunc(j.twinAt(s.rest).Invalid, j.mayBeUsers)
}

func (j *judge) freshInstallRestless(s stall) bool { return j.twinAt(s.rest).Restless }
