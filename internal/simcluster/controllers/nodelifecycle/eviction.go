package nodelifecycle

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Evictor deletes pods that do not, or no longer, tolerate a NoExecute taint.
type Evictor struct {
	client kube.Client
	byNode *typed.Index[*corev1.Pod]
	// noticed is when each pod's toleration began to run out.
	noticed map[types.UID]time.Time
	// tainted holds the names of the nodes with a NoExecute taint.
	tainted sync.Map
}

// NewEvictor returns the taint eviction controller.
func NewEvictor(c kube.Client, byNode *typed.Index[*corev1.Pod]) *Evictor {
	return &Evictor{client: c, byNode: byNode, noticed: map[types.UID]time.Time{}}
}

// Observe implements actor.Controller.
func (e *Evictor) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case *corev1.Node:
		if w.After != nil && slices.ContainsFunc(o.Spec.Taints, evicts) {
			e.tainted.Store(o.Name, true)
		} else if _, was := e.tainted.LoadAndDelete(o.Name); !was {
			return nil
		}
		return e.byNode.Keys(o.Name)
	case *corev1.Pod:
		if _, ok := e.tainted.Load(o.Spec.NodeName); ok {
			return []kube.Key{kube.KeyOf(o)}
		}
	}
	return nil
}

// Sync implements actor.Controller.
func (e *Evictor) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	pod := typed.Pods.Get(e.client, key.Namespace, key.Name)
	if pod == nil {
		return 0, nil
	}
	limit, limited := tolerance(pod, typed.Nodes.Get(e.client, "", pod.Spec.NodeName))
	if !limited || pod.DeletionTimestamp != nil {
		delete(e.noticed, pod.UID)
		return 0, nil
	}
	alarm := actor.NewAlarm()
	if _, ok := e.noticed[pod.UID]; !ok {
		e.noticed[pod.UID] = alarm.Now()
	}
	if !alarm.Reached(e.noticed[pod.UID].Add(limit)) {
		return alarm.After(), nil
	}
	if err := typed.SetPodCondition(ctx, e.client, pod, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
		Reason: "DeletionByTaintManager", Message: "Taint manager: deleting due to NoExecute taint",
	}); err != nil {
		return 0, err
	}
	return 0, typed.Delete(ctx, e.client, pod, metav1.DeleteOptions{})
}

// tolerance tells how long the pod may stay on the node, if not for ever.
func tolerance(pod *corev1.Pod, node *corev1.Node) (limit time.Duration, limited bool) {
	if node == nil {
		return 0, false
	}
	for _, taint := range node.Spec.Taints {
		if !evicts(taint) {
			continue
		}
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(logr.Discard(), &taint, false)
		})
		if i < 0 {
			return 0, true
		}
		if seconds := pod.Spec.Tolerations[i].TolerationSeconds; seconds != nil {
			if d := time.Duration(*seconds) * time.Second; !limited || d < limit {
				limit, limited = d, true
			}
		}
	}
	return limit, limited
}

func evicts(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute }
