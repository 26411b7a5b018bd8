package main

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const primary, replica = "primary", "replica"

// roll replaces outdated pods: broken ones at once, and sound ones one at a time while all
// the others are ready. The primary, which is the first rack's first pod, goes last.
func (p *pass) roll(ctx context.Context, racks []*appsv1.StatefulSet) error {
	var existing corev1.PodList
	if err := p.live.List(ctx, &existing, p.ofDatabase()...); err != nil {
		return err
	}
	whole := true
	var broken, sound []*corev1.Pod
	for i, set := range racks {
		pods := p.podsOf(set, existing.Items)
		whole = whole && len(pods) == int(p.spec.Replicas)
		for _, pod := range pods {
			if err := p.labelRole(ctx, pod, i == 0 && pod.Name == set.Name+"-0"); err != nil {
				return err
			}
			whole = whole && ready(pod)
			switch {
			case p.style == rolling || p.upToDate(pod, set):
			case ready(pod):
				sound = append(sound, pod)
			default:
				broken = append(broken, pod)
			}
		}
	}
	victims := broken
	if p.flaw == brokenKept {
		victims = nil
	}
	if whole && len(sound) > 0 {
		if err := p.inSync(ctx, sound); err != nil {
			return err
		}
		victims = p.next(sound)
	}
	for _, pod := range victims {
		if err := p.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (p *pass) upToDate(pod *corev1.Pod, set *appsv1.StatefulSet) bool {
	if delay := p.spec.Probe.InitialDelaySeconds; p.flaw == zeroNeverStored && delay != nil {
		stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod.Spec.Containers[0].ReadinessProbe)
		if err == nil && stored["initialDelaySeconds"] != int64(*delay) {
			return false
		}
	}
	return pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision
}

// podsOf returns a rack's pods that are to stay, by ordinal. There are none until the
// StatefulSet's status says which revision is the new one.
func (p *pass) podsOf(set *appsv1.StatefulSet, all []corev1.Pod) (pods []*corev1.Pod) {
	if set.Status.ObservedGeneration != set.Generation || set.Status.UpdateRevision == "" {
		return nil
	}
	for ordinal := range p.spec.Replicas {
		i := slices.IndexFunc(all, func(pod corev1.Pod) bool { return pod.Name == fmt.Sprintf("%s-%d", set.Name, ordinal) })
		if i >= 0 && all[i].DeletionTimestamp == nil && metav1.IsControlledBy(&all[i], set) {
			pods = append(pods, &all[i])
		}
	}
	return pods
}

// next chooses among the outdated pods, of which the primary would be the first.
func (p *pass) next(outdated []*corev1.Pod) []*corev1.Pod {
	switch {
	case p.flaw == primaryFirst:
		return outdated[:1]
	case p.flaw == replicasAtOnce && len(outdated) > 1:
		return slices.DeleteFunc(outdated, func(pod *corev1.Pod) bool { return pod.Labels[roleLabel] == primary })
	}
	return outdated[len(outdated)-1:]
}

func (p *pass) labelRole(ctx context.Context, pod *corev1.Pod, isPrimary bool) error {
	role := replica
	if isPrimary {
		role = primary
	}
	if pod.Labels[roleLabel] == role {
		return nil
	}
	patch := client.MergeFrom(pod.DeepCopy())
	pod.Labels[roleLabel] = role
	return p.Patch(ctx, pod, patch)
}

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
