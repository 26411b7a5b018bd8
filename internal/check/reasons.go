package check

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/volume"

	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// What the scheduler says when the cluster is full, and when a pod cannot join
// its volumes.
var (
	noRoom         = regexp.MustCompile(`Insufficient |Too many pods|anti-affinity|free ports|topology spread`)
	volumeConflict = regexp.MustCompile(`volume node affinity conflict|PersistentVolume's node affinity`)
)

func unschedulable(pod *corev1.Pod) (message string, is bool) {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable && pod.Spec.NodeName == "" {
			return c.Message, true
		}
	}
	return "", false
}

func waiting(pod *corev1.Pod) (states []*corev1.ContainerStateWaiting) {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.State.Waiting != nil {
			states = append(states, c.State.Waiting)
		}
	}
	return states
}

func hasBadImage(pod *corev1.Pod) bool {
	return slices.ContainsFunc(waiting(pod), func(w *corev1.ContainerStateWaiting) bool { return strings.Contains(w.Reason, "Image") })
}

func whyUnready(pod *corev1.Pod) string {
	if message, is := unschedulable(pod); is {
		return "unschedulable: " + message
	}
	if len(pod.Spec.SchedulingGates) > 0 {
		return "held by the scheduling gate " + pod.Spec.SchedulingGates[0].Name
	}
	if states := waiting(pod); len(states) > 0 {
		w := slices.MaxFunc(states, func(a, b *corev1.ContainerStateWaiting) int { return len(a.Message) - len(b.Message) })
		return strings.TrimSuffix(w.Reason+": "+w.Message, ": ")
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Message != "" {
			return c.Message
		}
	}
	return "it is " + string(pod.Status.Phase) + ", and not ready"
}

// unplaceable tells whether one of the pods waits for what no operator can give:
// room in the cluster, a node that reaches all its volumes, or a volume to select.
func (j *judge) unplaceable(pods []*timeline.Life, at int) bool {
	return slices.ContainsFunc(pods, func(pod *timeline.Life) bool {
		message, is := unschedulable(pod.Pod(at))
		return noRoom.MatchString(message) || is && j.volumesApart(pod.Pod(at), at) || j.selectsNoVolume(pod.Pod(at), at)
	})
}

// selectsNoVolume tells whether the user gave a pod's claim a selector that no volume
// meets. None is provisioned for such a claim.
func (j *judge) selectsNoVolume(pod *corev1.Pod, at int) bool {
	return pod.Spec.NodeName == "" && slices.ContainsFunc(effective.Uses(pod.Namespace, &pod.Spec), func(use effective.Use) bool {
		claim, ok := j.Object(use.Source, at).(*corev1.PersistentVolumeClaim)
		return ok && claim.Spec.Selector != nil && claim.Spec.VolumeName == "" && j.written().Has(".selector")
	})
}

// volumesApart tells whether a claim of the user's has put one of a pod's volumes
// out of reach of the others.
func (j *judge) volumesApart(pod *corev1.Pod, at int) bool {
	var bound []*corev1.PersistentVolume
	var byUser bool
	for _, use := range effective.Uses(pod.Namespace, &pod.Spec) {
		if claim, ok := j.Object(use.Source, at).(*corev1.PersistentVolumeClaim); ok {
			if pv, ok := j.Object(typed.Volumes.Key("", claim.Spec.VolumeName), at).(*corev1.PersistentVolume); ok {
				bound, byUser = append(bound, pv), byUser || j.Find(use.Source, at).Creator == history.User
			}
		}
	}
	return byUser && !slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		node, _ := l.At(at).(*corev1.Node)
		return node != nil && l.Exists(at) &&
			!slices.ContainsFunc(bound, func(pv *corev1.PersistentVolume) bool { return volume.CheckNodeAffinity(pv, node.Labels) != nil })
	})
}

// stated tells whether a pod of a twin is kept from starting by what the user
// wrote: a bad image, a selector, a gate, or the name of something absent.
func (j *judge) stated(pod *corev1.Pod, root kube.Key, at int) bool {
	if history.Available(pod) || podstatus.Finished(pod) {
		return false
	}
	if message, is := unschedulable(pod); is && !strings.Contains(message, "not found") {
		return !volumeConflict.MatchString(message) || j.placedByUser(pod, root, at)
	}
	var named []string
	for _, gate := range pod.Spec.SchedulingGates {
		named = append(named, gate.Name)
	}
	for _, gate := range pod.Spec.ReadinessGates {
		named = append(named, string(gate.ConditionType))
	}
	for _, use := range effective.Uses(pod.Namespace, &pod.Spec) {
		if j.Find(use.Source, at) == nil || use.Keys != nil && strings.Contains(whyUnready(pod), use.Source.Name) {
			named = append(named, use.Source.Name)
		}
	}
	return hasBadImage(pod) || j.written().HasAny(named...) ||
		pod.Spec.NodeName == "" && pod.Spec.SchedulerName != corev1.DefaultSchedulerName
}

// statedOnlyHere is stated for what a fresh install cannot show: a pod held at
// older inputs, a selector against volumes that exist, or nodes that were changed.
func (j *judge) statedOnlyHere(pod *corev1.Pod, root kube.Key, at int) bool {
	if history.Available(pod) {
		return false
	}
	message, is := unschedulable(pod)
	return is && (j.nodesChanged(at) || volumeConflict.MatchString(message) && j.placedByUser(pod, root, at)) ||
		j.onHold(root, at) && j.stated(pod, root, at)
}

// placedByUser tells whether the user, not the operator, chose where a pod goes.
func (j *judge) placedByUser(pod *corev1.Pod, root kube.Key, at int) bool {
	placement := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: pod.Spec.NodeSelector, Affinity: pod.Spec.Affinity}}
	chosen := sets.New[string]()
	collectStrings(fieldpath.Content(placement), chosen)
	// With no choice at all, it is the user's claims that conflict with each other.
	return j.stringsOf(root, at).HasAny(chosen.Intersection(j.places()).UnsortedList()...) ||
		!chosen.HasAny(j.places().UnsortedList()...)
}

func (j *judge) nodesChanged(at int) bool {
	return slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		first, _ := l.At(0).(*corev1.Node)
		now, _ := l.At(at).(*corev1.Node)
		touched := func(v timeline.Version) bool { return v.Actor == history.User }
		return first != nil && (!l.Exists(at) || slices.ContainsFunc(l.Versions, touched) && (now.Spec.Unschedulable ||
			!maps.Equal(first.Labels, now.Labels) || len(now.Spec.Taints) > 0 && !reflect.DeepEqual(first.Spec.Taints, now.Spec.Taints)))
	})
}
