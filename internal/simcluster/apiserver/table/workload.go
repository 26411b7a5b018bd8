package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

func ratio[N int | int32](part, whole N) string { return fmt.Sprintf("%d/%d", part, whole) }

func podRow(p *corev1.Pod) []cell {
	var ready, total int
	var restarts int32
	var lastRestart time.Time
	statuses := slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
	for i, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if i < len(p.Spec.InitContainers) && !kinds.IsSidecar(&c) {
			continue
		}
		total++
		if j := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == c.Name }); j >= 0 {
			s := statuses[j]
			if s.Ready {
				ready++
			}
			restarts += s.RestartCount
			if last := s.LastTerminationState.Terminated; last != nil && last.FinishedAt.After(lastRestart) {
				lastRestart = last.FinishedAt.Time
			}
		}
	}
	restarted := strconv.Itoa(int(restarts))
	if restarts > 0 && !lastRestart.IsZero() {
		restarted += " (" + since(lastRestart) + " ago)"
	}
	return []cell{
		p.Name, ratio(ready, total), podStatus(p), restarted, age(p),
		orNone(p.Status.PodIP), orNone(p.Spec.NodeName), orNone(p.Status.NominatedNodeName), readinessGates(p),
	}
}

func podStatus(p *corev1.Pod) string {
	if p.DeletionTimestamp != nil && p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed {
		return "Terminating"
	}
	if len(p.Spec.SchedulingGates) > 0 {
		return corev1.PodReasonSchedulingGated
	}
	for i, s := range p.Status.InitContainerStatuses {
		sidecar := i < len(p.Spec.InitContainers) && kinds.IsSidecar(&p.Spec.InitContainers[i])
		if s.State.Terminated != nil && s.State.Terminated.ExitCode == 0 || sidecar && ptr.Deref(s.Started, false) {
			continue
		}
		if why := stateReason(s.State); why != "" && why != "PodInitializing" {
			return "Init:" + why
		}
		return "Init:" + ratio(i, len(p.Spec.InitContainers))
	}
	for _, s := range p.Status.ContainerStatuses {
		if why := stateReason(s.State); why != "" {
			return why
		}
	}
	return cmp.Or(p.Status.Reason, string(p.Status.Phase))
}

// stateReason returns "" for a container that is running.
func stateReason(state corev1.ContainerState) string {
	switch {
	case state.Waiting != nil:
		return state.Waiting.Reason
	case state.Terminated != nil:
		return cmp.Or(state.Terminated.Reason, fmt.Sprintf("ExitCode:%d", state.Terminated.ExitCode))
	}
	return ""
}

func readinessGates(p *corev1.Pod) string {
	if len(p.Spec.ReadinessGates) == 0 {
		return orNone()
	}
	open := 0
	for _, c := range p.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(p.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: c.Type}) {
			open++
		}
	}
	return ratio(open, len(p.Spec.ReadinessGates))
}

func containers(template *corev1.PodTemplateSpec) (names, images string) {
	var n, i []string
	for _, c := range template.Spec.Containers {
		n, i = append(n, c.Name), append(i, c.Image)
	}
	return strings.Join(n, ","), strings.Join(i, ",")
}

func deploymentRow(d *appsv1.Deployment) []cell {
	names, images := containers(&d.Spec.Template)
	return []cell{
		d.Name, ratio(d.Status.ReadyReplicas, *d.Spec.Replicas), d.Status.UpdatedReplicas, d.Status.AvailableReplicas, age(d),
		names, images, metav1.FormatLabelSelector(d.Spec.Selector),
	}
}

func replicaSetRow(r *appsv1.ReplicaSet) []cell {
	names, images := containers(&r.Spec.Template)
	return []cell{r.Name, *r.Spec.Replicas, r.Status.Replicas, r.Status.ReadyReplicas, age(r), names, images, metav1.FormatLabelSelector(r.Spec.Selector)}
}

func statefulSetRow(s *appsv1.StatefulSet) []cell {
	names, images := containers(&s.Spec.Template)
	return []cell{s.Name, ratio(s.Status.ReadyReplicas, *s.Spec.Replicas), age(s), names, images}
}

func daemonSetRow(d *appsv1.DaemonSet) []cell {
	names, images := containers(&d.Spec.Template)
	s := d.Status
	return []cell{
		d.Name, s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.NumberReady, s.UpdatedNumberScheduled, s.NumberAvailable,
		labels.FormatLabels(d.Spec.Template.Spec.NodeSelector), age(d), names, images, metav1.FormatLabelSelector(d.Spec.Selector),
	}
}

func revisionRow(r *appsv1.ControllerRevision) []cell {
	controller := orNone()
	if owner := metav1.GetControllerOf(r); owner != nil {
		controller = strings.ToLower(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()) + "/" + owner.Name
	}
	return []cell{r.Name, controller, r.Revision, age(r)}
}

func jobRow(j *batchv1.Job) []cell {
	status := unlessTerminating(j.DeletionTimestamp != nil, "Running")
	for _, c := range j.Status.Conditions {
		if c.Status == corev1.ConditionTrue {
			status = string(c.Type)
		}
	}
	took := ""
	if start := j.Status.StartTime; start != nil {
		took = duration.HumanDuration(ptr.Deref(j.Status.CompletionTime, metav1.Now()).Sub(start.Time))
	}
	names, images := containers(&j.Spec.Template)
	return []cell{j.Name, status, ratio(j.Status.Succeeded, ptr.Deref(j.Spec.Completions, 1)), took, age(j), names, images, metav1.FormatLabelSelector(j.Spec.Selector)}
}
