// Package podstatus reads and writes what a pod's status says about it.
package podstatus

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Finished tells whether the pod is in a terminal phase.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Active tells whether the pod is neither finished nor terminating.
func Active(pod *corev1.Pod) bool { return !Finished(pod) && pod.DeletionTimestamp == nil }

// Ready tells whether the pod's Ready condition is true, terminating or not.
func Ready(pod *corev1.Pod) bool { return Holds(&pod.Status, corev1.PodReady) }

// Unschedulable returns what the scheduler says of a pod that it cannot place.
func Unschedulable(pod *corev1.Pod) (message string, is bool) {
	c := Condition(&pod.Status, corev1.PodScheduled)
	if c == nil || c.Reason != corev1.PodReasonUnschedulable || pod.Spec.NodeName != "" {
		return "", false
	}
	return c.Message, true
}

// Holds tells whether a condition is present and true.
func Holds(status *corev1.PodStatus, kind corev1.PodConditionType) bool {
	c := Condition(status, kind)
	return c != nil && c.Status == corev1.ConditionTrue
}

// Condition returns the condition of a type, or nil.
func Condition(status *corev1.PodStatus, kind corev1.PodConditionType) *corev1.PodCondition {
	for i := range status.Conditions {
		if status.Conditions[i].Type == kind {
			return &status.Conditions[i]
		}
	}
	return nil
}

// Set adds or replaces a condition. Its transition time moves only with its status.
func Set(status *corev1.PodStatus, c corev1.PodCondition) {
	c.LastTransitionTime = metav1.Unix(time.Now().Unix(), 0)
	old := Condition(status, c.Type)
	if old == nil {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if old.Status == c.Status {
		c.LastTransitionTime = old.LastTransitionTime
	}
	*old = c
}
