// Package replicaset is the ReplicaSet controller.
package replicaset

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Controller is the ReplicaSet controller's actor.Controller.
type Controller struct {
	client  kube.Client
	version func() kinds.Version
	pods    *workload.Family[*appsv1.ReplicaSet, *corev1.Pod]
}

// New returns a controller, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	selector := func(rs *appsv1.ReplicaSet) *metav1.LabelSelector { return rs.Spec.Selector }
	return &Controller{c, version, workload.NewFamily[*appsv1.ReplicaSet, *corev1.Pod](c, typed.ReplicaSets, selector)}
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) []kube.Key { return c.pods.Observe(w) }

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	rs := typed.ReplicaSets.Get(c.client, key.Namespace, key.Name)
	if rs == nil {
		return 0, nil
	}
	pods, err := c.pods.Claim(ctx, rs)
	if err != nil {
		return 0, err
	}
	pods = slices.DeleteFunc(pods, podstatus.Finished)
	unfinished := len(pods)
	pods = slices.DeleteFunc(pods, func(p *corev1.Pod) bool { return p.DeletionTimestamp != nil })

	// The status tells of the pods as they were before this sync's writes.
	alarm := actor.NewAlarm()
	status := count(rs, pods, alarm)
	if c.version().Behaviour().TerminatingReplicas {
		status.TerminatingReplicas = new(int32(unfinished - len(pods)))
	}
	reason := "FailedCreate"
	switch excess := len(pods) - int(*rs.Spec.Replicas); {
	case rs.DeletionTimestamp != nil:
	case excess < 0:
		err = c.create(ctx, rs, min(-excess, workload.Burst))
	case excess > 0:
		workload.SortForDeletion(pods, c.crowding(rs))
		reason, err = "FailedDelete", workload.Delete(ctx, c.client, pods[:min(excess, workload.Burst)]...)
	}
	noteFailure(&status, reason, err)

	if !equality.Semantic.DeepEqual(status, rs.Status) {
		_, statusErr := typed.UpdateStatus(ctx, c.client, rs, func(rs *appsv1.ReplicaSet) { rs.Status = status })
		err = errors.Join(err, statusErr)
	}
	return alarm.After(), err
}

func (c *Controller) create(ctx context.Context, rs *appsv1.ReplicaSet, n int) error {
	for range n {
		if _, err := c.client.Create(ctx, workload.NewPod(&rs.Spec.Template, rs)); err != nil {
			return err
		}
	}
	return nil
}

// crowding counts, by node, the pods of all the ReplicaSets of rs's controller.
func (c *Controller) crowding(rs *appsv1.ReplicaSet) map[string]int {
	ref := metav1.GetControllerOfNoCopy(rs)
	if ref == nil {
		return nil
	}
	counts := map[string]int{}
	for _, sibling := range typed.ReplicaSets.Among(c.client.Dependents(ref.UID)) {
		for _, pod := range workload.Controlled[*corev1.Pod](c.client, sibling) {
			if podstatus.Active(pod) {
				counts[pod.Spec.NodeName]++
			}
		}
	}
	return counts
}

func count(rs *appsv1.ReplicaSet, pods []*corev1.Pod, alarm *actor.Alarm) appsv1.ReplicaSetStatus {
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration: rs.Generation,
		Replicas:           int32(len(pods)),
		Conditions:         slices.Clone(rs.Status.Conditions),
	}
	allLabels := labels.ValidatedSetSelector(rs.Spec.Template.Labels)
	for _, pod := range pods {
		if allLabels.Matches(labels.Set(pod.Labels)) {
			status.FullyLabeledReplicas++
		}
		if podstatus.Ready(pod) {
			status.ReadyReplicas++
		}
		if actor.PodAvailable(pod, rs.Spec.MinReadySeconds, alarm) {
			status.AvailableReplicas++
		}
	}
	return status
}

// noteFailure keeps the first of a run of errors in the ReplicaFailure condition.
func noteFailure(status *appsv1.ReplicaSetStatus, reason string, err error) {
	isFailure := func(c appsv1.ReplicaSetCondition) bool { return c.Type == appsv1.ReplicaSetReplicaFailure }
	if err == nil {
		status.Conditions = slices.DeleteFunc(status.Conditions, isFailure)
	} else if !slices.ContainsFunc(status.Conditions, isFailure) {
		status.Conditions = append(status.Conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue,
			Reason: reason, Message: err.Error(), LastTransitionTime: metav1.Now().Rfc3339Copy(),
		})
	}
}
