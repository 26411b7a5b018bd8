package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// onHold tells whether the user has asked for any of an object's pods to stay as they are.
func (j *judge) onHold(root kube.Key, at int) bool {
	o := j.Object(root, at)
	if o == nil {
		// The pods that a deleted object leaves behind are nobody's to change.
		return root.Kind != ""
	}
	if j.declaration(root).Hold.True(o) {
		return true
	}
	return asksForHold(o) && slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		return l.Root == root && l.Live(at) && !isRevision(l.Key) && builtInHold(l.Key).True(l.At(at))
	})
}

// declaredHold tells whether a hold of the user's own declaring is in force.
func (j *judge) declaredHold(root kube.Key, at int) bool {
	o, hold := j.Object(root, at), j.declaration(root).Hold
	return o != nil && hold != builtInHold(root) && hold.True(o)
}

// heldByWorkload tells whether the user's pause, partition or OnDelete has reached a
// built-in workload, and keeps this pod of it as it is.
func (j *judge) heldByWorkload(pod *timeline.Life, at int) bool {
	root, workload := j.Object(pod.Root, at), j.Object(pod.Workload, at)
	if root == nil || workload == nil || !builtInHold(pod.Workload).True(workload) {
		return false
	}
	// An operator that rolls its pods itself sets OnDelete or a partition unasked.
	if pod.Workload != pod.Root && !asksForHold(root) {
		return false
	}
	set, ok := workload.(*appsv1.StatefulSet)
	if !ok || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return true
	}
	// A partition counts from the first ordinal, and holds the pods below it.
	ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Leader.Key.Name, set.Name+"-"))
	if set.Spec.Ordinals != nil {
		ordinal -= int(set.Spec.Ordinals.Start)
	}
	return err == nil && ordinal < int(*set.Spec.UpdateStrategy.RollingUpdate.Partition)
}

func builtInHold(key kube.Key) declare.Value { return declare.For(key.GroupKind, nil).Hold }

var holdField = regexp.MustCompile(`(?i)\.(partition|paused?)$`)

// asksForHold tells whether an object has a field that its operator may hand on to a
// workload as a hold.
func asksForHold(o kube.Object) bool {
	for path, text := range stored(o) {
		if text == "OnDelete" {
			return true
		}
		if holdField.MatchString(path) && text != "0" && text != "false" {
			return true
		}
	}
	return false
}
