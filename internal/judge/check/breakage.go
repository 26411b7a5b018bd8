package check

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// breakage is the scenario breaking a pod, at a moment.
type breakage struct {
	pod *timeline.Life
	at  int
}

// repairsGroup tells whether the disruption may be the repair of a breakage in the
// pod's own group.
func (j *judge) repairsGroup(d disruption) bool {
	g := j.groupOf(d.pod)
	return slices.ContainsFunc(j.breaks()[g], func(b breakage) bool { return j.repairs(d, b, j.groups()[g]) })
}

// restartsAsGang tells whether a breakage in another workload led to the restart of
// every pod of the object, as it would in a gang that nobody has declared.
func (j *judge) restartsAsGang(d disruption) bool {
	if j.declaration(d.pod.Root).GroupLabel != "" {
		return false
	}
	all := j.PodsUnder(d.pod.Root)
	end := len(j.History)
	if later := j.restsIn(d.at, end); len(later) > 0 {
		end = later[0]
	}
	for g, breaks := range j.breaks() {
		for _, b := range breaks {
			if g.root != d.pod.Root || d.pod.Created > b.at || !j.repairs(d, b, all) {
				continue
			}
			if !slices.ContainsFunc(j.Running(g.root, b.at), func(pod *timeline.Life) bool { return pod.Live(end) }) {
				return true
			}
		}
	}
	return false
}

// repairs tells whether some pods were still recovering from a breakage.
func (j *judge) repairs(d disruption, b breakage, members []*timeline.Life) bool {
	if b.at > d.at {
		return false
	}
	for _, rest := range j.restsIn(b.at, d.at) {
		if allAvailable(timeline.Running(members, rest), rest) {
			return false
		}
	}
	// The repair is under way while any pod from before is left, and until the
	// operator can know that none is.
	over := b.at
	for _, pod := range members {
		if pod.Created <= b.at {
			over = max(over, pod.Gone)
		}
	}
	return d.pod.Created < j.seenBy(over)
}

// seenBy returns when the first reconcile began that had heard of a pod's write.
func (j *judge) seenBy(write int) int {
	if write == timeline.Never {
		return write
	}
	resourceVersion, heard := j.WriteAt(write).ResourceVersion, map[string]bool{}
	for at := write; at < len(j.History); at++ {
		switch fact := j.History[at].Fact.(type) {
		case history.Delivery:
			if fact.Resource == "pods" && fact.ResourceVersion >= resourceVersion {
				heard[fact.Actor] = true
			}
		case history.Reconcile:
			if heard[fact.Actor] {
				return at
			}
		}
	}
	return timeline.Never
}

func (j *judge) findBreaks() map[group][]breakage {
	breaks := map[group][]breakage{}
	add := func(pod *timeline.Life, at int) {
		g := j.groupOf(pod)
		breaks[g] = append(breaks[g], breakage{pod, at})
	}
	for at, e := range j.History {
		key, ok := j.tamperedWith(e.Fact)
		if !ok || j.autoscales(at) {
			continue
		}
		for _, pod := range j.Pods {
			// A pod that lands on a lost node is broken from its start.
			if pod.Gone >= at && pod.Created <= max(at, j.mendedAt(key, at)) && j.dependsOn(pod, key, at) {
				add(pod, max(at, pod.Created))
			}
		}
	}
	for _, pod := range j.Pods {
		if at, ok := j.stuckAt(pod); ok {
			add(pod, at)
		}
	}
	return breaks
}

// tamperedWith returns what a fact breaks. Edits of inputs break nothing, since
// twins tell what they mean; but twins do not show that a claim was replaced.
func (j *judge) tamperedWith(fact history.Fact) (kube.Key, bool) {
	switch fact := fact.(type) {
	case history.Broken:
		return fact.Key, !fact.Mended
	case history.Write:
		life := j.Of(fact.Object().GetUID())
		if fact.Actor != history.User || life == nil || fact.Subresource == "status" {
			break
		}
		comesOrGoes := fact.Before == nil || fact.Removes()
		if fact.Key.Kind == "PersistentVolumeClaim" && comesOrGoes {
			return fact.Key, true
		}
		if life.IsInput() {
			return fact.Key, false
		}
		changes := fact.After != nil && !onlyFinalizersDiffer(fact.Before, fact.After) && !onlyTags(fact)
		return fact.Key, fact.Removes() || changes
	}
	return kube.Key{}, false
}

func onlyFinalizersDiffer(before, after kube.Object) bool {
	return before != nil && !slices.Equal(before.GetFinalizers(), after.GetFinalizers()) &&
		maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations()) &&
		reflect.DeepEqual(before.GetOwnerReferences(), after.GetOwnerReferences()) && before.GetGeneration() == after.GetGeneration()
}

// mendedAt returns when a lasting breakage of a node ended, or else its start.
func (j *judge) mendedAt(key kube.Key, at int) int {
	if b, ok := j.History[at].Fact.(history.Broken); !ok || !b.Lasting || key.Kind != "Node" {
		return at
	}
	if i := slices.IndexFunc(j.History[at:], func(e history.Event) bool {
		b, ok := e.Fact.(history.Broken)
		return ok && b.Key == key && b.Mended
	}); i >= 0 {
		return at + i
	}
	return timeline.Never
}

// dependsOn tells whether key is the pod, its node, an owner or what it uses.
func (j *judge) dependsOn(pod *timeline.Life, key kube.Key, at int) bool {
	last := pod.Pod(timeline.Never)
	isItsNode := key.Kind == "Node" && key.Name == last.Spec.NodeName
	return pod.Key == key || isItsNode ||
		slices.ContainsFunc(j.Owners(pod, at), func(owner *timeline.Life) bool { return owner.Key == key }) ||
		slices.ContainsFunc(effective.Uses(last.Namespace, &last.Spec), func(u effective.Use) bool { return u.Source == key })
}

// stuckAt returns when a pod turned out unable to start, through no fault of the
// operator's: by the user's bad image, or by staying unschedulable for longer than a
// claim takes to appear.
func (j *judge) stuckAt(pod *timeline.Life) (int, bool) {
	const patience = 30 * time.Second
	for i, v := range pod.Versions {
		p := pod.Pod(v.At)
		if slices.ContainsFunc(badImages(p), j.written().choseImage) {
			return v.At, true
		}
		until := len(j.History) - 1
		if i+1 < len(pod.Versions) {
			until = pod.Versions[i+1].At
		}
		if _, is := podstatus.Unschedulable(p); !is || j.History[until].At-j.History[v.At].At < patience {
			continue
		}
		if j.statedObstacle(p, pod.Root, v.At) != noObstacle || j.liveObstacle(pod, v.At) != noObstacle {
			return v.At, true
		}
	}
	return 0, false
}
