package workload

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Burst is the most pods that one sync creates or deletes.
const Burst = 500

// NewPod returns a pod of a template, with a name generated from its owner's.
func NewPod(template *corev1.PodTemplateSpec, owner kube.Object) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       owner.GetNamespace(),
			GenerateName:    owner.GetName() + "-",
			Labels:          maps.Clone(template.Labels),
			Annotations:     maps.Clone(template.Annotations),
			Finalizers:      slices.Clone(template.Finalizers),
			OwnerReferences: []metav1.OwnerReference{ControllerRef(owner)},
		},
		Spec: *template.Spec.DeepCopy(),
	}
}

// Delete deletes every object, whether or not one of them is refused.
func Delete[T kube.Object](ctx context.Context, c kube.Client, objects ...T) error {
	var errs []error
	for _, o := range objects {
		errs = append(errs, typed.Delete(ctx, c, o, metav1.DeleteOptions{}))
	}
	return errors.Join(errs...)
}

// ByAge orders objects from the oldest. Timestamps are whole seconds, so the
// name often decides.
func ByAge[T kube.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

// SortForDeletion puts first the pods that a scale-down takes first: the least
// far along, the cheapest, those on the most crowded node, the youngest.
func SortForDeletion(pods []*corev1.Pod, crowding map[string]int) {
	now := time.Now()
	// Ages count in powers of two, so that pods of about one age go in no set order.
	age := func(t metav1.Time) int { return bits.Len64(uint64(max(0, now.Sub(t.Time)))) }
	ranks := make(map[*corev1.Pod][]int, len(pods))
	for _, pod := range pods {
		var progress, readyFor, restarts int
		if pod.Spec.NodeName != "" {
			progress++
		}
		if pod.Status.Phase == corev1.PodRunning {
			progress++
		}
		if podstatus.Ready(pod) {
			progress++
			readyFor = age(podstatus.Condition(&pod.Status, corev1.PodReady).LastTransitionTime)
		}
		for _, c := range pod.Status.ContainerStatuses {
			restarts = max(restarts, int(c.RestartCount))
		}
		cost, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost])
		ranks[pod] = []int{progress, cost, -crowding[pod.Spec.NodeName], readyFor, -restarts, age(pod.CreationTimestamp)}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(slices.Compare(ranks[a], ranks[b]), cmp.Compare(a.UID, b.UID))
	})
}
