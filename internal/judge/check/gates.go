package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// An operator can take a pod out of service without touching its containers, by closing one of its
// readiness gates. It does so to update the pod in place, or to drain it before it is deleted.

func gatesOpen(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == gate.ConditionType && c.Status == corev1.ConditionTrue
		})
	})
}

// serves does not wait for the kubelet to notice a closed gate.
func serves(pod *corev1.Pod) bool { return pod != nil && history.Available(pod) && gatesOpen(pod) }

// closesGate tells whether a write of the operator's takes a pod out of service by a gate.
func closesGate(w history.Write) bool {
	before, _ := w.Before.(*corev1.Pod)
	after, _ := w.After.(*corev1.Pod)
	return history.IsOperator(w.Actor) && serves(before) && after != nil && !gatesOpen(after)
}

// outcome returns the deletion or restart that a closed gate prepared for, or else d itself. The
// two are one disruption.
func (j *judge) outcome(d disruption) disruption {
	if !closesGate(j.WriteAt(d.at)) {
		return d
	}
	for _, v := range d.pod.Since(d.at) {
		if j.WriteAt(v.At).Disrupts() {
			return disruption{v.At, d.pod}
		}
		if gatesOpen(d.pod.Pod(v.At)) {
			return d
		}
	}
	if d.pod.Doomed != timeline.Never {
		return disruption{d.pod.Doomed, d.pod}
	}
	return d
}

// findWithdrawals returns each moment at which a pod was taken out of service, or was disrupted
// while out of it.
func (j *judge) findWithdrawals() (all []disruption) {
	for at, e := range j.History {
		if w, ok := e.Fact.(history.Write); ok && w.Actor != history.User && (w.Disrupts() || closesGate(w)) {
			all = append(all, disruption{at, j.Of(w.Before.GetUID())})
		}
	}
	return all
}
