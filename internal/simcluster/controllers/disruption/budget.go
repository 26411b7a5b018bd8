// Package disruption keeps the status of PodDisruptionBudgets, from which the
// API server decides evictions.
package disruption

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/apps/poddisruptionbudget"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// evictionTimeout is how long an evicted pod counts as gone without being deleted.
const evictionTimeout = 2 * time.Minute

// Controller is the disruption controller.
type Controller struct {
	client  kube.Client
	budgets *typed.Index[*policyv1.PodDisruptionBudget]
	scales  actor.Waiters
}

// New returns a disruption controller, which must observe every write.
func New(c kube.Client) *Controller {
	return &Controller{client: c, budgets: typed.NewIndex(func(b *policyv1.PodDisruptionBudget) []string {
		return []string{b.Namespace}
	})}
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.budgets.Observe(w)
	switch o := w.Object().(type) {
	case *policyv1.PodDisruptionBudget:
		return []kube.Key{kube.KeyOf(o)}
	case *corev1.Pod:
		var keys []kube.Key
		for _, budget := range c.budgets.Get(o.Namespace) {
			selector := selectorOf(budget)
			if selector.Matches(labels.Set(o.Labels)) || w.Before != nil && selector.Matches(labels.Set(w.Before.GetLabels())) {
				keys = append(keys, kube.KeyOf(budget))
			}
		}
		return keys
	default:
		return c.scales.Wake(kube.KeyOf(o))
	}
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	c.scales.Cancel(key)
	budget := typed.Budgets.Get(c.client, key.Namespace, key.Name)
	if budget == nil {
		return 0, nil
	}
	var pods []*corev1.Pod
	selector := selectorOf(budget)
	for _, pod := range typed.Pods.List(c.client, budget.Namespace) {
		if selector.Matches(labels.Set(pod.Labels)) {
			pods = append(pods, pod)
		}
	}

	alarm := actor.NewAlarm()
	next := budget.DeepCopy()
	if expected, desired, err := c.expectation(budget, pods); err != nil {
		next.Status.DisruptionsAllowed = 0
		meta.SetStatusCondition(&next.Status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse,
			Reason: policyv1.SyncFailedReason, Message: err.Error(), ObservedGeneration: next.Status.ObservedGeneration,
		})
	} else {
		next.Status.ExpectedPods, next.Status.DesiredHealthy = expected, desired
		count(next, pods, alarm)
	}
	if equality.Semantic.DeepEqual(next.Status, budget.Status) {
		return alarm.After(), nil
	}
	_, err := c.client.UpdateStatus(ctx, next)
	return alarm.After(), err
}

func count(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod, alarm *actor.Alarm) {
	status := &budget.Status
	evicted := status.DisruptedPods
	status.ObservedGeneration, status.CurrentHealthy, status.DisruptionsAllowed, status.DisruptedPods = budget.Generation, 0, 0, nil
	for _, pod := range pods {
		switch at, ok := evicted[pod.Name]; {
		case pod.DeletionTimestamp != nil:
		case ok && !alarm.Reached(at.Add(evictionTimeout)):
			if status.DisruptedPods == nil {
				status.DisruptedPods = map[string]metav1.Time{}
			}
			status.DisruptedPods[pod.Name] = at
		case podstatus.Ready(pod):
			status.CurrentHealthy++
		}
	}
	if status.ExpectedPods > 0 {
		status.DisruptionsAllowed = max(0, status.CurrentHealthy-status.DesiredHealthy)
	}
	poddisruptionbudget.UpdateDisruptionAllowedCondition(budget)
}

// expectation tells how many pods there should be, and how many must be healthy.
func (c *Controller) expectation(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) (expected, desired int32, err error) {
	limit := budget.Spec.MaxUnavailable
	if limit == nil {
		limit = budget.Spec.MinAvailable
		if limit == nil {
			return 0, 0, nil
		}
		if limit.Type == intstr.Int {
			return int32(len(pods)), limit.IntVal, nil
		}
	}
	if expected, err = c.totalScale(budget, pods); err != nil {
		return 0, 0, err
	}
	n, err := intstr.GetScaledValueFromIntOrPercent(limit, int(expected), true)
	if budget.Spec.MaxUnavailable != nil {
		return expected, max(0, expected-int32(n)), err
	}
	return expected, int32(n), err
}

func selectorOf(budget *policyv1.PodDisruptionBudget) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
