package nodes

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// post writes a status unless the pod has it, and returns the stored pod.
func (k *Kubelet) post(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) (*corev1.Pod, error) {
	if reflect.DeepEqual(&pod.Status, status) {
		return pod, nil
	}
	stored, err := k.client.UpdateStatus(ctx, &corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec, Status: *status})
	pod, _ = stored.(*corev1.Pod)
	return pod, err
}

// status lays what the kubelet knows over what others wrote in the pod's status.
func (s *sandbox) status(pod *corev1.Pod, hostIP string, version kinds.Version) *corev1.PodStatus {
	status := pod.Status.DeepCopy()
	status.Phase = s.phase()
	if status.StartTime == nil {
		status.StartTime = new(stamp(s.acceptedAt))
	}
	if status.HostIP == "" && hostIP != "" {
		status.HostIP, status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	}
	if status.PodIP == "" && s.ip != "" {
		status.PodIP, status.PodIPs = s.ip, []corev1.PodIP{{IP: s.ip}}
	}
	if s.pastDeadline {
		status.Reason, status.Message = "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	}
	status.InitContainerStatuses, status.ContainerStatuses = statuses(s.inits), statuses(s.mains)
	slices.SortFunc(status.ContainerStatuses, func(a, b corev1.ContainerStatus) int { return strings.Compare(a.Name, b.Name) })
	if version.Behaviour().PodObservedGeneration {
		status.ObservedGeneration = pod.Generation
	}

	set := func(kind corev1.PodConditionType, holds bool, why explanation) {
		c := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: status.ObservedGeneration}
		if !holds {
			c.Status, c.Reason, c.Message = corev1.ConditionFalse, why.reason, why.message
		}
		podstatus.Set(status, c)
	}
	set(corev1.PodReadyToStartContainers, s.networked && !s.stopped, explanation{})
	set(corev1.PodInitialized, s.initialized, s.whyUninitialized())
	containers := s.whyUnready()
	whole := containers
	if whole == (explanation{}) {
		whole = whyGated(pod)
	}
	set(corev1.PodReady, whole == explanation{}, whole)
	set(corev1.ContainersReady, containers == explanation{}, containers)
	set(corev1.PodScheduled, true, explanation{})
	return status
}

func statuses(containers []*container) []corev1.ContainerStatus {
	var out []corev1.ContainerStatus
	for _, c := range containers {
		out = append(out, *c.status.DeepCopy())
	}
	return out
}

// explanation says why a condition is false. It is zero if nothing is wrong.
type explanation struct{ reason, message string }

func (s *sandbox) whyUninitialized() explanation {
	var names []string
	for _, c := range s.inits {
		if !c.letsNextStart() {
			names = append(names, c.status.Name)
		}
	}
	return explanation{"ContainersNotInitialized", fmt.Sprint("containers with incomplete status: ", names)}
}

func (s *sandbox) whyUnready() explanation {
	switch s.phase() {
	case corev1.PodSucceeded:
		return explanation{reason: "PodCompleted"}
	case corev1.PodFailed:
		return explanation{reason: "PodFailed"}
	}
	var names []string
	for _, c := range slices.Concat(s.inits, s.mains) {
		if c.role != initRole && !c.status.Ready {
			names = append(names, c.status.Name)
		}
	}
	if len(names) == 0 {
		return explanation{}
	}
	return explanation{"ContainersNotReady", fmt.Sprint("containers with unready status: ", names)}
}

func whyGated(pod *corev1.Pod) explanation {
	var closed []string
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := podstatus.Condition(&pod.Status, gate.ConditionType); {
		case c == nil:
			closed = append(closed, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		case c.Status != corev1.ConditionTrue:
			closed = append(closed, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %v`, gate.ConditionType, c.Status))
		}
	}
	if len(closed) == 0 {
		return explanation{}
	}
	return explanation{"ReadinessGatesNotReady", strings.Join(closed, ", ")}
}
