package historytest

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pod returns a pod with one container, called app, that runs on node-a and is ready.
func Pod(meta metav1.ObjectMeta, image string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: meta,
		Spec: corev1.PodSpec{
			NodeName: "node-a", SchedulerName: corev1.DefaultSchedulerName,
			Containers: []corev1.Container{{Name: "app", Image: image}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

// Unready has a pod fail its readiness probe.
func Unready(pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: corev1.PodRunning} }

// Waiting keeps a pod's container from starting, for a reason such as ErrImagePull.
func Waiting(pod *corev1.Pod, reason string) {
	state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{{Name: "app", State: state}}}
}

// Unschedulable keeps a pod from getting a node, with the scheduler's message.
func Unschedulable(pod *corev1.Pod, message string) {
	pod.Spec.NodeName = ""
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message,
	}}}
}
