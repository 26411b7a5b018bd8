package job

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// outcome is how a Job ends: announced by one condition, and sealed by another.
type outcome struct {
	interim, final  batchv1.JobConditionType
	reason, message string
}

func failure(reason, message string) *outcome {
	return &outcome{batchv1.JobFailureTarget, batchv1.JobFailed, reason, message}
}

// outcome returns nil while the Job's end is open.
func (p *pass) outcome() *outcome {
	spec, status := &p.job.Spec, &p.job.Status
	success := &outcome{interim: batchv1.JobSuccessCriteriaMet, final: batchv1.JobComplete}
	if p.behaviour.InterimJobConditions {
		success.reason, success.message = batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods"
	}
	switch announced := holding(p.job, batchv1.JobFailureTarget); {
	case announced != nil:
		return failure(announced.Reason, announced.Message)
	case holding(p.job, batchv1.JobSuccessCriteriaMet) != nil:
		return success
	case p.failed() > int(*spec.BackoffLimit) || p.restartedTooOften():
		return failure(batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case spec.ActiveDeadlineSeconds != nil && !p.suspended() &&
		p.alarm.Reached(status.StartTime.Add(time.Duration(*spec.ActiveDeadlineSeconds)*time.Second)):
		return failure(batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case len(p.active) == 0 && p.succeeded() >= int(ptr.Deref(spec.Completions, 1)):
		return success
	}
	return nil
}

func (p *pass) restartedTooOften() bool {
	var restarts int32
	for _, pod := range p.active {
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			restarts += c.RestartCount
		}
	}
	return p.job.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && restarts >= max(1, *p.job.Spec.BackoffLimit)
}

// conclude stops the Job's pods, which then count as failed, and finishes it:
// once they are gone, or in older versions at once.
func (p *pass) conclude(ctx context.Context, o outcome) error {
	if p.behaviour.InterimJobConditions {
		p.set(o.interim, corev1.ConditionTrue, o.reason, o.message)
	}
	if err := workload.Delete(ctx, p.client, p.active...); err != nil {
		return err
	}
	stopped := slices.Concat(p.terminating, p.active)
	for _, pod := range stopped {
		if o.final == batchv1.JobFailed && isTracked(pod) && !slices.Contains(p.counted, pod) {
			p.record(pod)
		}
	}
	// Deletion has changed them, so their finalizers wait for the next sync.
	p.counted = slices.DeleteFunc(p.counted, func(pod *corev1.Pod) bool { return slices.Contains(p.active, pod) })

	if p.behaviour.InterimJobConditions {
		p.active, p.terminating = nil, stopped
		p.countRunning()
		if len(stopped) > 0 || len(p.counted) > 0 {
			return nil
		}
	}
	status := &p.job.Status
	status.Active, status.Succeeded, status.Failed = 0, int32(p.succeeded()), int32(p.failed())
	status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	p.set(o.final, corev1.ConditionTrue, o.reason, o.message)
	if o.final == batchv1.JobComplete {
		p.job.Status.CompletionTime = new(metav1.Now().Rfc3339Copy())
	}
	return nil
}

func (p *pass) suspended() bool { return ptr.Deref(p.job.Spec.Suspend, false) }

// noteSuspension also starts the Job's clock, afresh when it is resumed.
func (p *pass) noteSuspension() {
	switch status := &p.job.Status; {
	case p.suspended():
		p.set(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended")
	case holding(p.job, batchv1.JobSuspended) != nil:
		p.set(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
		fallthrough
	case status.StartTime == nil:
		status.StartTime = new(metav1.Now().Rfc3339Copy())
	}
}

func (p *pass) set(kind batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string) {
	now, conditions := metav1.Now().Rfc3339Copy(), &p.job.Status.Conditions
	c := batchv1.JobCondition{Type: kind, Status: status, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now}
	if i := slices.IndexFunc(*conditions, func(c batchv1.JobCondition) bool { return c.Type == kind }); i < 0 {
		*conditions = append(*conditions, c)
	} else if (*conditions)[i].Status != status {
		(*conditions)[i] = c
	}
}

// holding returns a true condition of one of the types, or nil.
func holding(j *batchv1.Job, types ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range j.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(types, c.Type) {
			return &j.Status.Conditions[i]
		}
	}
	return nil
}

func finished(j *batchv1.Job) *batchv1.JobCondition {
	return holding(j, batchv1.JobComplete, batchv1.JobFailed)
}

// Expirer deletes a finished Job after its ttlSecondsAfterFinished.
type Expirer struct{ Client kube.Client }

// Observe implements actor.Controller.
func (e *Expirer) Observe(w kube.Write) []kube.Key {
	if j, ok := w.Object().(*batchv1.Job); ok && finished(j) != nil {
		return []kube.Key{kube.KeyOf(j)}
	}
	return nil
}

// Sync implements actor.Controller.
func (e *Expirer) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	j := typed.Jobs.Get(e.Client, key.Namespace, key.Name)
	if j == nil || j.DeletionTimestamp != nil || j.Spec.TTLSecondsAfterFinished == nil || finished(j) == nil {
		return 0, nil
	}
	alarm := actor.NewAlarm()
	if !alarm.Reached(finished(j).LastTransitionTime.Add(time.Duration(*j.Spec.TTLSecondsAfterFinished) * time.Second)) {
		return alarm.After(), nil
	}
	return 0, typed.Delete(ctx, e.Client, j, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})
}
