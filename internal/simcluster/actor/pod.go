package actor

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// PodAvailable tells whether the pod has been ready for minReadySeconds, and sets
// the alarm if only time is lacking.
func PodAvailable(pod *corev1.Pod, minReadySeconds int32, alarm *Alarm) bool {
	if !podstatus.Ready(pod) {
		return false
	}
	since := podstatus.Condition(&pod.Status, corev1.PodReady).LastTransitionTime
	return minReadySeconds == 0 || alarm.Reached(since.Add(time.Duration(minReadySeconds)*time.Second))
}
