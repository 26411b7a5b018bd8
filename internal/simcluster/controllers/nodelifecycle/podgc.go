package nodelifecycle

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// quarantine is how long a node may be missing before its pods are removed.
const quarantine = 40 * time.Second

// PodCollector fails and removes the pods that no kubelet will: those of a
// deleted node, and terminating ones with no node or one that is out of service.
type PodCollector struct {
	client   kube.Client
	byNode   *typed.Index[*corev1.Pod]
	stranded map[types.UID]time.Time
	// inService holds the names of the nodes whose pods need no look.
	inService sync.Map
}

// NewPodCollector returns the pod garbage collector.
func NewPodCollector(c kube.Client, byNode *typed.Index[*corev1.Pod]) *PodCollector {
	return &PodCollector{client: c, byNode: byNode, stranded: map[types.UID]time.Time{}}
}

// Observe implements actor.Controller.
func (g *PodCollector) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case *corev1.Node:
		if w.After == nil || outOfService(o) {
			g.inService.Delete(o.Name)
		} else if _, was := g.inService.Swap(o.Name, true); was {
			return nil
		}
		return g.byNode.Keys(o.Name)
	case *corev1.Pod:
		if _, ok := g.inService.Load(o.Spec.NodeName); !ok && w.After != nil && (o.Spec.NodeName != "" || o.DeletionTimestamp != nil) {
			return []kube.Key{kube.KeyOf(o)}
		}
	}
	return nil
}

// Sync implements actor.Controller.
func (g *PodCollector) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	pod := typed.Pods.Get(g.client, key.Namespace, key.Name)
	if pod == nil {
		return 0, nil
	}
	node := typed.Nodes.Get(g.client, "", pod.Spec.NodeName)
	stranded := node == nil && pod.Spec.NodeName != ""
	if stranded {
		alarm := actor.NewAlarm()
		if _, ok := g.stranded[pod.UID]; !ok {
			g.stranded[pod.UID] = alarm.Now()
		}
		if !alarm.Reached(g.stranded[pod.UID].Add(quarantine)) {
			return alarm.After(), nil
		}
	} else {
		delete(g.stranded, pod.UID)
		if pod.DeletionTimestamp == nil || node != nil && !outOfService(node) {
			return 0, nil
		}
	}

	if !podstatus.Finished(pod) {
		if _, err := typed.UpdateStatus(ctx, g.client, pod, func(p *corev1.Pod) {
			p.Status.Phase = corev1.PodFailed
			if stranded {
				podstatus.Set(&p.Status, corev1.PodCondition{
					Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
					Reason: "DeletionByPodGC", Message: "PodGC: node no longer exists",
				})
			}
		}); err != nil {
			return 0, err
		}
	}
	return 0, typed.Delete(ctx, g.client, pod, *metav1.NewDeleteOptions(0))
}

func outOfService(node *corev1.Node) bool {
	return nodes.Readiness(node) != corev1.ConditionTrue &&
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
}
