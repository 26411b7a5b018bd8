package controller

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// statusOf must come out the same in every release, or two that overlap would
// overwrite each other without end.
func statusOf(s *State, plan Plan) v1alpha1.GroupSetStatus {
	l := limitsOf(s.Set)
	status := v1alpha1.GroupSetStatus{
		ObservedGeneration: s.Set.Generation,
		CurrentRevision:    s.Set.Status.CurrentRevision,
		UpdateRevision:     s.Newest.Hash,
		Retiring:           retiring(s, plan),
		Conditions:         slices.Clone(s.Set.Status.Conditions),
	}
	allUpdated, progressing := true, false
	for _, g := range s.Groups {
		updated := len(g.Pods) > 0 && !g.Outdated
		if len(g.Pods) > 0 {
			status.Replicas++
		}
		if g.Available {
			status.AvailableReplicas++
		}
		if updated {
			status.UpdatedReplicas++
		}
		allUpdated = allUpdated && (updated || g.Index >= l.replicas)
		progressing = progressing || !g.Available || l.due(g) || g.Index >= l.replicas
	}
	if allUpdated || status.CurrentRevision == "" {
		status.CurrentRevision = s.Newest.Hash
	}

	set := func(kind string, is metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: kind, Status: is, Reason: reason, Message: message, ObservedGeneration: s.Set.Generation,
		})
	}
	needed := max(l.floor, min(l.replicas, 1))
	if message := fmt.Sprintf("Groups that must serve: %d", needed); int(status.AvailableReplicas) >= needed {
		set(v1alpha1.ConditionAvailable, metav1.ConditionTrue, "EnoughGroups", message)
	} else {
		set(v1alpha1.ConditionAvailable, metav1.ConditionFalse, "TooFewGroups", message)
	}
	switch {
	case progressing:
		set(v1alpha1.ConditionProgressing, metav1.ConditionTrue, "GroupsChanging", "Groups are yet to start, stop or be replaced")
	case !allUpdated:
		set(v1alpha1.ConditionProgressing, metav1.ConditionFalse, "Partitioned", "The partition holds groups at an older revision")
	default:
		set(v1alpha1.ConditionProgressing, metav1.ConditionFalse, "Complete", "Every group serves the newest revision")
	}
	return status
}

// retiring lists the pods that the plan deletes, and those chosen earlier that
// are still there. A choice is never taken back: another operator may be about
// to act on it.
func retiring(s *State, plan Plan) []types.UID {
	before, now := sets.New(s.Set.Status.Retiring...), sets.New[types.UID]()
	for _, g := range s.Groups {
		for _, pod := range g.Pods {
			if before.Has(pod.UID) {
				now.Insert(pod.UID)
			}
		}
	}
	for _, retirement := range plan.Retire {
		for _, pod := range retirement.Pods {
			now.Insert(pod.UID)
		}
	}
	return sets.List(now)
}

// writeStatus fails with a conflict if the set has changed since it was read.
func (r *Reconciler) writeStatus(ctx context.Context, set *v1alpha1.GroupSet, status v1alpha1.GroupSetStatus) error {
	if equality.Semantic.DeepEqual(set.Status, status) {
		return nil
	}
	// The reply is decoded into a copy, since the plan points into set.
	updated := set.DeepCopy()
	updated.Status = status
	if err := r.client.Status().Update(ctx, updated); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	return nil
}
