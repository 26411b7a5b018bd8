//go:build e2e

package lockstep

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// The stand-in kubelet moves the dates in a pod's status instead of waiting. A
// pod is available, and a failure's back-off is over, once dated longAgo.
const (
	minReadySeconds = 3600
	longAgo         = 2 * minReadySeconds * time.Second
)

// stage is how far the stand-in kubelet has taken a pod.
type stage string

const (
	unbound   stage = "unbound"
	pulling   stage = "pulling"
	unready   stage = "unready"
	ready     stage = "ready"
	available stage = "available"
	succeeded stage = "succeeded"
	failed    stage = "failed"
	removed   stage = "removed"
)

func stageOf(pod *corev1.Pod) stage {
	switch {
	case podstatus.Finished(pod):
		return stage(strings.ToLower(string(pod.Status.Phase)))
	case pod.Spec.NodeName == "":
		return unbound
	case pod.Status.Phase != corev1.PodRunning:
		return pulling
	case !podstatus.Ready(pod):
		return unready
	case time.Since(podstatus.Condition(&pod.Status, corev1.PodReady).LastTransitionTime.Time) < longAgo/2:
		return ready
	}
	return available
}

// next returns the stages that a pod may go to by itself.
func next(pod *corev1.Pod, slow bool) []stage {
	switch now := stageOf(pod); {
	case pod.DeletionTimestamp != nil && *pod.DeletionGracePeriodSeconds == 0:
		return nil
	case pod.DeletionTimestamp != nil && podstatus.Finished(pod):
		return []stage{removed}
	case pod.DeletionTimestamp != nil && pod.Labels[batchv1.JobNameLabel] != "":
		return []stage{failed}
	case pod.DeletionTimestamp != nil:
		return []stage{removed, removed, succeeded}
	case podstatus.Finished(pod) || now == pulling:
		return nil
	case strings.Contains(pod.Spec.Containers[0].Image, "bad"):
		return []stage{pulling}
	case slow && now != ready && now != available:
		return []stage{ready}
	case now != available:
		return []stage{available}
	case pod.Labels[batchv1.JobNameLabel] != "":
		return []stage{succeeded, succeeded, failed}
	}
	return nil
}

// tend moves pods on, one at a time in a random order, for at most limit steps.
// A slow pod is ready for a step before it is available.
func (p *Pair) tend(ctx context.Context, random *rand.Rand, slow bool, limit int) error {
	for range limit {
		pods := p.simulated.pods()
		var movable []int
		for i, pod := range pods {
			if next(pod.Pod, slow) != nil {
				movable = append(movable, i)
			}
		}
		if len(movable) == 0 {
			break
		}
		i := pick(random, movable...)
		if err := p.move(ctx, i, pick(random, next(pods[i].Pod, slow)...)); err != nil {
			return err
		}
	}
	return nil
}

// onPod is a step that concerns the i-th pod of each side.
func (p *Pair) onPod(ctx context.Context, i int, what string, do func(client.Client, *corev1.Pod) error) error {
	return p.step(ctx, p.simulated.pods()[i].place+": "+what, func(s *side) error {
		pods := s.pods()
		if i >= len(pods) {
			return errors.New("it has lost a pod since the sides agreed")
		}
		return do(s.client, pods[i].DeepCopy())
	})
}

func (p *Pair) move(ctx context.Context, i int, to stage) error {
	return p.onPod(ctx, i, string(to), func(c client.Client, pod *corev1.Pod) error {
		if to == removed {
			return c.Delete(ctx, pod, client.GracePeriodSeconds(0))
		}
		if pod.Spec.NodeName == "" {
			binding := &corev1.Binding{
				ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
				Target:     corev1.ObjectReference{Name: cmp.Or(daemonNode(pod), nodes[0].Name)},
			}
			if err := c.SubResource("binding").Create(ctx, pod, binding); err != nil || to == pulling {
				return err
			}
		}
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
				return err
			}
			setStage(pod, to)
			return c.Status().Update(ctx, pod)
		})
	})
}

func setStage(pod *corev1.Pod, to stage) {
	status, past := &pod.Status, metav1.NewTime(time.Now().Add(-longAgo))
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: past}
	status.Phase = corev1.PodRunning
	switch to {
	case ready:
		condition.Status, condition.LastTransitionTime = corev1.ConditionTrue, metav1.Now()
	case available:
		condition.Status = corev1.ConditionTrue
	case succeeded, failed:
		exit := &corev1.ContainerStateTerminated{FinishedAt: past}
		if status.Phase = corev1.PodSucceeded; to == failed {
			status.Phase, exit.ExitCode = corev1.PodFailed, 1
		}
		status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: corev1.ContainerState{Terminated: exit}}}
	}
	status.Conditions = []corev1.PodCondition{condition}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
