package job

import (
	"context"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

const indexVariable = "JOB_COMPLETION_INDEX"

// staff brings the number of active pods to what the Job still needs.
func (p *pass) staff(ctx context.Context) error {
	want := p.wanted()
	workload.SortForDeletion(p.active, nil)
	var keep, dismiss []*corev1.Pod
	busy := map[int]bool{}
	for _, pod := range slices.Backward(p.active) {
		if i := p.index(pod); len(keep) == want || p.indexed() && (i < 0 || busy[i]) {
			dismiss = append(dismiss, pod)
		} else {
			keep, busy[i] = append(keep, pod), true
		}
	}
	if len(dismiss) > 0 {
		// Without its finalizer, a pod does not count as a failure.
		if err := p.untrack(ctx, dismiss...); err != nil {
			return err
		}
		p.active, p.terminating = keep, append(p.terminating, dismiss...)
		return workload.Delete(ctx, p.client, dismiss...)
	}

	missing := want - len(p.active)
	if p.awaitsTermination() {
		missing -= len(p.terminating)
		for _, pod := range p.terminating {
			busy[p.index(pod)] = true
		}
	}
	if missing <= 0 || !p.alarm.Reached(p.streaks[p.job.UID].retryAt()) {
		return nil
	}
	return p.create(ctx, min(missing, workload.Burst), busy)
}

func (p *pass) wanted() int {
	switch spec := &p.job.Spec; {
	case p.suspended():
		return 0
	case spec.Completions != nil:
		return max(0, min(int(*spec.Parallelism), p.completions()-p.succeeded()))
	case p.succeeded() > 0:
		// One success means that the work queue is empty.
		return len(p.active)
	}
	return int(*p.job.Spec.Parallelism)
}

func (p *pass) create(ctx context.Context, n int, busy map[int]bool) error {
	for i := 0; n > 0 && (!p.indexed() || i < p.completions()); i++ {
		if p.indexed() && (busy[i] || p.completed[i]) {
			continue
		}
		pod := workload.NewPod(&p.job.Spec.Template, p.job)
		if !isTracked(pod) {
			pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
		}
		if p.indexed() {
			p.giveIndex(pod, strconv.Itoa(i))
		}
		pod, err := typed.Create(ctx, p.client, pod)
		if err != nil {
			return err
		}
		p.active = append(p.active, pod)
		n--
	}
	return nil
}

func (p *pass) giveIndex(pod *corev1.Pod, index string) {
	const key, longestPrefix = batchv1.JobCompletionIndexAnnotation, 58
	name, suffix := p.job.Name, "-"+index+"-"
	pod.GenerateName = name[:min(len(name), longestPrefix-len(suffix))] + suffix
	pod.Spec.Hostname = name + "-" + index
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, index)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, key, index)
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if c := &containers[i]; !slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == indexVariable }) {
				c.Env = append(c.Env, corev1.EnvVar{Name: indexVariable, ValueFrom: &corev1.EnvVarSource{
					FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + key + "']"},
				}})
			}
		}
	}
}
