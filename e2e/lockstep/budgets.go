//go:build e2e

package lockstep

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// Evict puts the workload under a budget, and asks to evict each of its pods with
// none starting in between. It returns how many both sides let go.
func (w *Resident) Evict(ctx context.Context, spec policyv1.PodDisruptionBudgetSpec) (evicted int, err error) {
	r := w.rollout
	spec.Selector = selector()
	if err := r.create(ctx, "create a budget "+mustJSON(spec), &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}); err != nil {
		return 0, err
	}
	for {
		var serving []int
		for i, pod := range r.simulated.pods() {
			if podstatus.Active(pod.Pod) && podstatus.Ready(pod.Pod) {
				serving = append(serving, i)
			}
		}
		if len(serving) == 0 {
			return evicted, r.playOut(ctx)
		}
		var refusals int
		err := r.onPod(ctx, serving[0], "evict", func(c client.Client, pod *corev1.Pod) error {
			err := c.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
			if apierrors.IsTooManyRequests(err) {
				refusals++
				return nil
			}
			return err
		})
		switch {
		case err != nil:
			return evicted, err
		case refusals == 1:
			return evicted, errors.New("only one side refused an eviction")
		case refusals == 2:
			return evicted, r.playOut(ctx)
		}
		evicted++
	}
}
