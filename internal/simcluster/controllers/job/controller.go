// Package job is the Job controller, and the one that deletes finished Jobs.
package job

import (
	"context"
	"errors"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Controller is the Job controller's actor.Controller. Its items are Jobs, and
// pods that may hold the tracking finalizer for a Job that no longer counts them.
type Controller struct {
	client  kube.Client
	version func() kinds.Version
	pods    *workload.Family[*batchv1.Job, *corev1.Pod]
	tracked *typed.Index[*corev1.Pod]
	streaks map[types.UID]streak
}

// New returns a controller, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	selector := func(j *batchv1.Job) *metav1.LabelSelector { return j.Spec.Selector }
	return &Controller{
		client: c, version: version, streaks: map[types.UID]streak{},
		pods: workload.NewFamily[*batchv1.Job, *corev1.Pod](c, typed.Jobs, selector),
		tracked: typed.NewIndex(func(pod *corev1.Pod) []string {
			if ref := metav1.GetControllerOfNoCopy(pod); ref != nil && isTracked(pod) {
				return []string{string(ref.UID)}
			}
			return nil
		}),
	}
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.tracked.Observe(w)
	keys := c.pods.Observe(w)
	switch o := w.Object().(type) {
	case *batchv1.Job:
		if w.After == nil || o.DeletionTimestamp != nil || finished(o) != nil {
			keys = append(keys, c.tracked.Keys(string(o.UID))...)
		}
	case *corev1.Pod:
		if isTracked(o) && (o.DeletionTimestamp != nil || !typed.Jobs.Names(metav1.GetControllerOfNoCopy(o))) {
			keys = append(keys, kube.KeyOf(o))
		}
	}
	return keys
}

// pass is one sync of one Job.
type pass struct {
	*Controller
	// job is a copy, whose status is written at the end.
	job       *batchv1.Job
	behaviour kinds.Behaviour
	alarm     *actor.Alarm

	active      []*corev1.Pod
	terminating []*corev1.Pod
	// counted pods lose their finalizer once the status that has them is stored.
	counted   []*corev1.Pod
	completed map[int]bool
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	switch o := c.client.Get(key).(type) {
	case *corev1.Pod:
		return 0, c.syncPod(ctx, o)
	case *batchv1.Job:
		if ours(o) && finished(o) == nil {
			return c.syncJob(ctx, o)
		}
		delete(c.streaks, o.UID)
	}
	return 0, nil
}

func (c *Controller) syncPod(ctx context.Context, pod *corev1.Pod) error {
	if ref := metav1.GetControllerOfNoCopy(pod); typed.Jobs.Names(ref) {
		j := typed.Jobs.Get(c.client, pod.Namespace, ref.Name)
		if j != nil && j.UID == ref.UID && (!ours(j) || j.DeletionTimestamp == nil && finished(j) == nil) {
			return nil
		}
	}
	return c.untrack(ctx, pod)
}

func (c *Controller) syncJob(ctx context.Context, stored *batchv1.Job) (time.Duration, error) {
	pods, err := c.pods.Claim(ctx, stored)
	if err != nil {
		return 0, err
	}
	p := &pass{Controller: c, job: stored.DeepCopy(), behaviour: c.version().Behaviour(), alarm: actor.NewAlarm()}
	p.tally(pods)
	p.countRunning()
	if what := p.unmodelled(); what != "" {
		c.client.Unmodelled(ctx, what)
	}
	p.noteSuspension()
	if outcome := p.outcome(); outcome != nil {
		err = p.conclude(ctx, *outcome)
	} else if stored.DeletionTimestamp == nil {
		err = p.staff(ctx)
		p.countRunning()
	}

	if !equality.Semantic.DeepEqual(p.job.Status, stored.Status) {
		if _, statusErr := c.client.UpdateStatus(ctx, p.job); statusErr != nil {
			return 0, errors.Join(err, statusErr)
		}
	}
	return p.alarm.After(), errors.Join(err, c.untrack(ctx, p.counted...))
}

// unmodelled names a policy of the Job's once it would have a say.
func (p *pass) unmodelled() string {
	switch spec := &p.job.Spec; {
	case spec.PodFailurePolicy != nil && p.failed() > 0:
		return "a Job's podFailurePolicy"
	case spec.BackoffLimitPerIndex != nil && p.failed() > 0:
		return "a Job's backoffLimitPerIndex"
	case spec.SuccessPolicy != nil && p.succeeded() > 0:
		return "a Job's successPolicy"
	}
	return ""
}

func (c *Controller) untrack(ctx context.Context, pods ...*corev1.Pod) error {
	var errs []error
	for _, pod := range pods {
		if isTracked(pod) {
			_, err := typed.Update(ctx, c.client, pod, func(p *corev1.Pod) { typed.DropFinalizer(p, batchv1.JobTrackingFinalizer) })
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func isTracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

func ours(j *batchv1.Job) bool {
	return ptr.Deref(j.Spec.ManagedBy, batchv1.JobControllerName) == batchv1.JobControllerName
}
