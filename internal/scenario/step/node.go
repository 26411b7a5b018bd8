package step

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

const (
	drainTimeout = 10 * time.Minute
	drainRetry   = 5 * time.Second
)

func findNode(w *World, name string) (kube.Object, error) { return ObjectRef("Node/" + name).find(w) }

func cordon(w *World, node kube.Object, cordoned bool) error {
	return w.patch(node, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, cordoned))
}

// Drain cordons a node and evicts its pods, as far as budgets allow.
type Drain string

func (d Drain) String() string { return "drain " + string(d) }

func (d Drain) Do(w *World) error {
	node, err := findNode(w, string(d))
	if err != nil {
		return err
	}
	w.markBroken(node, Restore(d))
	if err := cordon(w, node, true); err != nil {
		return err
	}
	for deadline := time.Now().Add(w.Paced(drainTimeout)); time.Now().Before(deadline); w.wait(w.Paced(drainRetry)) {
		for _, pod := range d.evictable(w) {
			if err := w.evict(pod); err != nil {
				return err
			}
		}
		if len(d.evictable(w)) == 0 {
			break
		}
	}
	return nil
}

func (d Drain) evictable(w *World) []kube.Object {
	return slices.DeleteFunc(w.Record.Live(isPod), func(o kube.Object) bool {
		pod, ok := o.(*corev1.Pod)
		owner := metav1.GetControllerOfNoCopy(o)
		ofDaemonSet := owner != nil && owner.Kind == "DaemonSet"
		return !ok || pod.Spec.NodeName != string(d) || pod.DeletionTimestamp != nil || ofDaemonSet
	})
}

// Lose makes a node stop answering.
type Lose string

func (l Lose) String() string { return "lose " + string(l) }

func (l Lose) Do(w *World) error {
	node, err := findNode(w, string(l))
	if err != nil {
		return err
	}
	w.markBroken(node, Restore(l))
	return w.Machines.LoseNode(string(l))
}

// Restore ends a Drain or a Lose.
type Restore string

func (r Restore) String() string { return "restore " + string(r) }

func (r Restore) Do(w *World) error {
	node, err := findNode(w, string(r))
	if err != nil {
		return err
	}
	w.markMended(node)
	if err := w.Machines.RestoreNode(string(r)); err != nil {
		return err
	}
	return cordon(w, node, false)
}
