package deployment

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// The reasons of the Progressing condition that later syncs act on.
const (
	reasonComplete = "NewReplicaSetAvailable"
	reasonPaused   = "DeploymentPaused"
	reasonTimedOut = "ProgressDeadlineExceeded"
)

// count returns the status that the ReplicaSets add up to.
func (p *pass) count() appsv1.DeploymentStatus {
	s := appsv1.DeploymentStatus{
		ObservedGeneration: p.d.Generation,
		CollisionCount:     p.d.Status.CollisionCount,
		Conditions:         slices.Clone(p.d.Status.Conditions),
	}
	all := p.all()
	for _, rs := range all {
		s.Replicas += rs.Status.Replicas
		s.ReadyReplicas += rs.Status.ReadyReplicas
		s.AvailableReplicas += rs.Status.AvailableReplicas
		if n := rs.Status.TerminatingReplicas; n != nil {
			s.TerminatingReplicas = new(ptr.Deref(s.TerminatingReplicas, 0) + *n)
		}
	}
	if p.latest != nil {
		s.UpdatedReplicas = p.latest.Status.Replicas
	}
	s.UnavailableReplicas = max(0, sum(all, size)-s.AvailableReplicas)
	if _, unavailable := p.budget(); s.AvailableReplicas >= p.replicas()-unavailable {
		set(&s, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		set(&s, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	return s
}

func (p *pass) complete(s *appsv1.DeploymentStatus) bool {
	n := p.replicas()
	return s.Replicas == n && s.UpdatedReplicas == n && s.AvailableReplicas == n && s.ObservedGeneration >= p.d.Generation
}

func (p *pass) notePause() {
	switch reason := ptr.Deref(progressing(&p.d.Status), appsv1.DeploymentCondition{}).Reason; {
	case reason == reasonTimedOut:
	case p.d.Spec.Paused:
		p.setProgress(&p.d.Status, corev1.ConditionUnknown, reasonPaused, "Deployment is paused")
	case reason == reasonPaused:
		p.setProgress(&p.d.Status, corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	}
}

// noteProgress updates the status during a rollout, and times the rollout.
func (p *pass) noteProgress() {
	was, s := p.d.Status, p.count()
	subject := fmt.Sprintf("Deployment %q", p.d.Name)
	if p.latest != nil {
		subject = fmt.Sprintf("ReplicaSet %q", p.latest.Name)
	}
	switch last := progressing(&was); {
	case !p.hasDeadline():
		remove(&s, appsv1.DeploymentProgressing)
	case last != nil && last.Reason == reasonComplete && s.Replicas == s.UpdatedReplicas:
		// A finished rollout stays finished through scaling and pod failures.
	case p.complete(&s):
		p.setProgress(&s, corev1.ConditionTrue, reasonComplete, subject+" has successfully progressed.")
	case s.UpdatedReplicas > was.UpdatedReplicas || s.Replicas-s.UpdatedReplicas < was.Replicas-was.UpdatedReplicas ||
		s.ReadyReplicas > was.ReadyReplicas || s.AvailableReplicas > was.AvailableReplicas:
		p.setProgress(&s, corev1.ConditionTrue, "ReplicaSetUpdated", subject+" is progressing.")
		c := progressing(&s)
		c.LastUpdateTime, c.Message = metav1.Now().Rfc3339Copy(), subject+" is progressing."
		p.overdue(c)
	case last != nil && p.overdue(last):
		p.setProgress(&s, corev1.ConditionFalse, reasonTimedOut, subject+" has timed out progressing.")
	}
	p.noteReplicaFailure(&s)
	p.d.Status = s
}

// overdue sets the alarm if the deadline is still ahead.
func (p *pass) overdue(c *appsv1.DeploymentCondition) bool {
	deadline := time.Duration(*p.d.Spec.ProgressDeadlineSeconds)*time.Second + time.Second
	return c.Reason == reasonTimedOut || c.Reason != reasonComplete && p.alarm.Reached(c.LastUpdateTime.Add(deadline))
}

func (p *pass) noteReplicaFailure(s *appsv1.DeploymentStatus) {
	for _, rs := range slices.Backward(p.all()) {
		for _, c := range rs.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				set(s, appsv1.DeploymentReplicaFailure, c.Status, c.Reason, c.Message)
				return
			}
		}
	}
	remove(s, appsv1.DeploymentReplicaFailure)
}

func (p *pass) hasDeadline() bool { return *p.d.Spec.ProgressDeadlineSeconds != math.MaxInt32 }

func (p *pass) setProgress(s *appsv1.DeploymentStatus, status corev1.ConditionStatus, reason, message string) {
	if p.hasDeadline() {
		set(s, appsv1.DeploymentProgressing, status, reason, message)
	}
}

func progressing(s *appsv1.DeploymentStatus) *appsv1.DeploymentCondition {
	return find(s, appsv1.DeploymentProgressing)
}

func find(s *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	if i := slices.IndexFunc(s.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind }); i >= 0 {
		return &s.Conditions[i]
	}
	return nil
}

// set moves a condition to the end, unless its status and reason are unchanged.
func set(s *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) {
	now := metav1.Now().Rfc3339Copy()
	c := appsv1.DeploymentCondition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
	if old := find(s, kind); old != nil && old.Status == status {
		if old.Reason == reason {
			return
		}
		c.LastTransitionTime = old.LastTransitionTime
	}
	remove(s, kind)
	s.Conditions = append(s.Conditions, c)
}

func remove(s *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) {
	s.Conditions = slices.DeleteFunc(s.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}
