package check

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// obstacle is what keeps a pod from starting, where that is not the operator's doing.
type obstacle int

const (
	// noObstacle is for a pod that is up, and for one that the operator has got stuck.
	noObstacle obstacle = iota
	badImage
	impossiblePlacement
	// absentReference is a gate, or the name of something that does not exist.
	absentReference
	// noRoom is nobody's fault: a larger or better equipped cluster would run the pod.
	noRoom
)

// What the scheduler says of a pod that it cannot place.
var (
	clusterFull     = regexp.MustCompile(`Insufficient |Too many pods`)
	keptApart       = regexp.MustCompile(`anti-affinity|free ports|topology spread`)
	volumeConflict  = regexp.MustCompile(`volume node affinity conflict|PersistentVolume's node affinity`)
	nothingSelected = regexp.MustCompile(`node affinity/selector|pod affinity rules`)
)

// statedObstacle returns what the pod's own spec runs into. It is for the pods of a
// twin, and for live ones that are rightly still as older inputs made them.
func (j *judge) statedObstacle(pod *corev1.Pod, root kube.Key, at int) obstacle {
	if isUp(pod) {
		return noObstacle
	}
	message, unplaced := podstatus.Unschedulable(pod)
	switch {
	case pod.Spec.NodeName == "" && len(effective.ClaimKeys(pod)) > 0 && j.asksForChosenVolume(root, at):
		return impossiblePlacement
	case unplaced && !strings.Contains(message, "not found"):
		return j.placementObstacle(pod, message, root, at)
	case slices.ContainsFunc(badImages(pod), j.written().choseImage):
		return badImage
	case slices.ContainsFunc(j.awaitedNames(pod, at), j.written().has):
		return absentReference
	case pod.Spec.NodeName == "" && pod.Spec.SchedulerName != corev1.DefaultSchedulerName:
		return noRoom
	}
	return noObstacle
}

func (j *judge) placementObstacle(pod *corev1.Pod, message string, root kube.Key, at int) obstacle {
	switch {
	case volumeConflict.MatchString(message):
		return obstacleIf(j.pinnedByUser(pod, root, at), impossiblePlacement)
	case clusterFull.MatchString(message), keptApart.MatchString(message):
		return noRoom
	case nothingSelected.MatchString(message):
		return obstacleIf(slices.ContainsFunc(selected(pod), j.written().wentInto), impossiblePlacement)
	}
	// It waits for a volume, or for a node without a taint.
	return noRoom
}

func obstacleIf(holds bool, o obstacle) obstacle {
	if holds {
		return o
	}
	return noObstacle
}

// liveObstacle returns what a pod runs into that a fresh install cannot show: volumes
// that exist already, nodes that were changed, other pods in its way, or a hold.
func (j *judge) liveObstacle(life *timeline.Life, at int) obstacle {
	pod := life.Pod(at)
	if isUp(pod) {
		return noObstacle
	}
	message, unplaced := podstatus.Unschedulable(pod)
	switch {
	case j.selectsNoVolume(pod, at):
		return impossiblePlacement
	case !unplaced:
	case j.nodesChanged(at), j.volumesApart(pod, at):
		return impossiblePlacement
	case volumeConflict.MatchString(message) && j.pinnedByUser(pod, life.Root, at):
		return impossiblePlacement
	case clusterFull.MatchString(message):
		return noRoom
	case keptApart.MatchString(message):
		return j.spreadingObstacle(life, at)
	}
	if j.onHold(life.Root, at) {
		return j.statedObstacle(pod, life.Root, at)
	}
	return noObstacle
}

// spreadingObstacle is for a pod that must keep away from others. If a fresh install
// fits and this pod is one more, then the operator's rule blocks the operator's surge.
func (j *judge) spreadingObstacle(pod *timeline.Life, at int) obstacle {
	written := j.written()
	if written.nested.Has("podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution") || written.keys.HasAny("topologySpreadConstraints", "hostPort") {
		return impossiblePlacement
	}
	family := j.twinAt(at).Under(pod.Root)
	surging := family.Up() && len(j.Running(pod.Root, at)) > family.Len()
	return obstacleIf(!surging, noRoom)
}

// awaitedNames returns a pod's gates, and what it uses that does not exist.
func (j *judge) awaitedNames(pod *corev1.Pod, at int) (names []string) {
	for _, gate := range pod.Spec.SchedulingGates {
		names = append(names, gate.Name)
	}
	for _, gate := range pod.Spec.ReadinessGates {
		names = append(names, string(gate.ConditionType))
	}
	for _, use := range effective.Uses(pod.Namespace, &pod.Spec) {
		lacksKey := use.Keys != nil && strings.Contains(whyUnready(pod), use.Source.Name)
		if lacksKey || j.Find(use.Source, at) == nil {
			names = append(names, use.Source.Name)
		}
	}
	return names
}

// selected returns the label values that a pod requires of its node or its neighbours,
// and the key wherever it requires none in particular.
func selected(pod *corev1.Pod) []string {
	values := slices.Collect(maps.Values(pod.Spec.NodeSelector))
	values = slices.AppendSeq(values, maps.Keys(pod.Spec.NodeSelector))
	affinity := pod.Spec.Affinity
	if affinity != nil && affinity.NodeAffinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, requirement := range slices.Concat(term.MatchExpressions, term.MatchFields) {
				values = append(append(values, requirement.Key), requirement.Values...)
			}
		}
	}
	if affinity != nil && affinity.PodAffinity != nil {
		for _, term := range affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			values = append(values, term.TopologyKey)
		}
	}
	return values
}

// pinnedByUser tells whether the user, not the operator, chose the node or zone that
// a pod's volumes are out of reach of.
func (j *judge) pinnedByUser(pod *corev1.Pod, root kube.Key, at int) bool {
	chosen := slices.DeleteFunc(selected(pod), func(value string) bool { return !j.places().Has(value) })
	// With no choice at all, it is the user's claims that conflict with each other.
	return len(chosen) == 0 || j.writtenIn(root, at).values.HasAny(chosen...)
}

// claimsOf returns those of a pod's claims that exist.
func (j *judge) claimsOf(pod *corev1.Pod, at int) (claims []*corev1.PersistentVolumeClaim) {
	for _, use := range effective.Uses(pod.Namespace, &pod.Spec) {
		if claim, ok := j.Object(use.Source, at).(*corev1.PersistentVolumeClaim); ok {
			claims = append(claims, claim)
		}
	}
	return claims
}

// selectsNoVolume tells whether the user gave a pod's claim a selector that no volume
// meets. None is provisioned for such a claim.
func (j *judge) selectsNoVolume(pod *corev1.Pod, at int) bool {
	if pod.Spec.NodeName != "" || !j.written().keys.Has("selector") {
		return false
	}
	return slices.ContainsFunc(j.claimsOf(pod, at), func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Spec.Selector != nil && claim.Spec.VolumeName == ""
	})
}

// asksForChosenVolume tells whether an object has a claim template with a selector. A fresh
// install has no volume for that, whatever the claims that exist were made from.
func (j *judge) asksForChosenVolume(root kube.Key, at int) (asks bool) {
	if input := j.InputsAt(at).Get(root); input != nil {
		tree.Walk(input.Object, func(_ tree.Path, value any) bool {
			if tree.Get(value, "selector") != nil && tree.Get(value, "resources", "requests", "storage") != nil {
				asks = true
			}
			return !asks
		})
	}
	return asks
}

// volumesApart tells whether a claim of the user's has put one of a pod's volumes
// out of reach of the others.
func (j *judge) volumesApart(pod *corev1.Pod, at int) bool {
	var bound []*corev1.PersistentVolume
	var byUser bool
	for _, claim := range j.claimsOf(pod, at) {
		key := kube.Key{GroupKind: corev1.SchemeGroupVersion.WithKind("PersistentVolume").GroupKind(), Name: claim.Spec.VolumeName}
		if pv, ok := j.Object(key, at).(*corev1.PersistentVolume); ok {
			bound = append(bound, pv)
			byUser = byUser || j.Of(claim.UID).Creator == history.User
		}
	}
	reachesAll := func(l *timeline.Life) bool {
		node, isNode := l.At(at).(*corev1.Node)
		if !isNode || !l.Exists(at) {
			return false
		}
		return !slices.ContainsFunc(bound, func(pv *corev1.PersistentVolume) bool { return volume.CheckNodeAffinity(pv, node.Labels) != nil })
	}
	return byUser && !slices.ContainsFunc(j.Lives, reachesAll)
}

// nodesChanged tells whether the user has removed, cordoned, relabelled or tainted a node.
func (j *judge) nodesChanged(at int) bool {
	return slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		first, isNode := l.At(0).(*corev1.Node)
		if !isNode {
			return false
		}
		if !l.Exists(at) {
			return true
		}
		if !slices.ContainsFunc(l.Versions, func(v timeline.Version) bool { return v.Actor == history.User }) {
			return false
		}
		now, _ := l.At(at).(*corev1.Node)
		tainted := len(now.Spec.Taints) > 0 && !reflect.DeepEqual(first.Spec.Taints, now.Spec.Taints)
		return tainted || now.Spec.Unschedulable || !maps.Equal(first.Labels, now.Labels)
	})
}
