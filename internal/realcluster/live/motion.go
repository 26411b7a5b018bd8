package live

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
	sim "github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// How long Kubernetes may take over something with nothing written meanwhile.
const (
	ordinaryLimit = 3 * time.Minute
	// evictionLimit outlasts the five minutes that pods tolerate a lost node.
	evictionLimit = 8 * time.Minute
)

// Motion is something that Kubernetes has yet to do. Until it has, a lull says
// nothing of the operator, and to judge it would raise a false alarm.
type Motion struct {
	// What is empty if there is nothing.
	What string
	// Limit is how long a lull may last before the run is given up.
	Limit time.Duration
}

// Motion returns one thing that is under way.
func (c *Cluster) Motion() (m Motion) {
	c.breakage.locked(func() { m.What = c.breakage.hopeless })
	if m.What != "" {
		return m
	}
	if c.requests.Load() > 0 {
		return Motion{c.site.Name + " has not answered a request", ordinaryLimit}
	}
	for _, o := range (client{c}).all() {
		if what, limit := c.awaited(o); what != "" {
			return Motion{fmt.Sprintf("%s has not %s %s", c.site.Name, what, kube.KeyOf(o)), limit}
		}
	}
	return m
}

func (c *Cluster) awaited(o kube.Object) (what string, limit time.Duration) {
	if o.GetDeletionTimestamp() == nil && c.orphaned(o) || slices.Contains(o.GetFinalizers(), metav1.FinalizerOrphanDependents) {
		return "collected", ordinaryLimit
	}
	switch o := o.(type) {
	case *corev1.Pod:
		return c.awaitedOfPod(o)
	case *corev1.Node:
		var lost bool
		c.breakage.locked(func() { lost = c.breakage.lost[o.Name] })
		if c.site.Guest == nil && lost == (sim.Readiness(o) == corev1.ConditionTrue) {
			what = "judged the health of"
		}
	case *corev1.PersistentVolumeClaim:
		if volume.AwaitsProvisioner(o) {
			what = "provisioned"
		}
	default:
		if o.GetDeletionTimestamp() == nil && c.behind(o) {
			what = "caught up with"
		}
	}
	return what, ordinaryLimit
}

// orphaned tells whether the garbage collector is to delete an object.
func (c *Cluster) orphaned(o kube.Object) bool {
	owners := o.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(ref metav1.OwnerReference) bool {
		var gone bool
		c.breakage.locked(func() { gone = c.breakage.gone[ref.UID] })
		owner := c.options.Record.Get(kube.Key{GroupKind: typed.OwnerKind(ref), Namespace: o.GetNamespace(), Name: ref.Name})
		return !gone && (owner == nil || !slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents))
	})
}

// behind tells whether a workload's status shows that its controller has not yet
// seen its spec, or its pods.
func (c *Cluster) behind(o kube.Object) bool {
	var observed int64
	var ready int32
	switch o := o.(type) {
	case *appsv1.StatefulSet:
		observed, ready = o.Status.ObservedGeneration, o.Status.ReadyReplicas
	case *appsv1.ReplicaSet:
		observed, ready = o.Status.ObservedGeneration, o.Status.ReadyReplicas
	case *appsv1.Deployment:
		observed, ready = o.Status.ObservedGeneration, o.Status.ReadyReplicas
	case *appsv1.DaemonSet:
		return o.Status.ObservedGeneration < o.Generation
	default:
		return false
	}
	for _, dependent := range (client{c}).Dependents(o.GetUID()) {
		if pod, ok := dependent.(*corev1.Pod); ok && podstatus.Ready(pod) && metav1.IsControlledBy(pod, o) {
			if pod.DeletionTimestamp != nil {
				// Controllers differ on whether it counts.
				return observed < o.GetGeneration()
			}
			ready--
		} else if set, ok := dependent.(*appsv1.ReplicaSet); ok {
			ready -= set.Status.ReadyReplicas
		}
	}
	return observed < o.GetGeneration() || ready != 0
}

func (c *Cluster) awaitedOfPod(pod *corev1.Pod) (what string, limit time.Duration) {
	var lost, unready, crashed bool
	c.breakage.locked(func() {
		before, hit := c.breakage.crashed[pod.UID]
		lost, unready, crashed = c.breakage.lost[pod.Spec.NodeName], c.breakage.unready[pod.UID], hit && restarts(pod) == before
	})
	switch grace := pod.DeletionGracePeriodSeconds; {
	case lost && pod.DeletionTimestamp == nil && !podstatus.Finished(pod) && !slices.ContainsFunc(pod.Spec.Tolerations, outlastsNode):
		return "evicted", evictionLimit
	case lost:
	case grace != nil && *grace > 0:
		what = "stopped"
	case grace != nil || podstatus.Finished(pod):
	case pod.Spec.NodeName == "":
		if podstatus.Condition(&pod.Status, corev1.PodScheduled) == nil && pod.Spec.SchedulerName == corev1.DefaultSchedulerName {
			what = "scheduled"
		}
	case crashed, unready && history.Available(pod):
		what = "noticed the failure of"
	case !unready && !history.Available(pod) && !c.blocked(pod):
		what = "started"
	}
	return what, ordinaryLimit
}

func outlastsNode(t corev1.Toleration) bool {
	return t.TolerationSeconds == nil && (t.Key == "" || t.Key == corev1.TaintNodeUnreachable) && (t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute)
}

// blocked tells whether a kubelet has done all that it can for a pod that is not ready.
func (c *Cluster) blocked(pod *corev1.Pod) bool {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if w := status.State.Waiting; w != nil && !slices.Contains([]string{"ContainerCreating", "PodInitializing", "CrashLoopBackOff"}, w.Reason) {
			return true
		}
	}
	started := podstatus.Condition(&pod.Status, corev1.ContainersReady)
	if started != nil && started.Status == corev1.ConditionTrue {
		return slices.ContainsFunc(pod.Spec.ReadinessGates, func(g corev1.PodReadinessGate) bool {
			gate := podstatus.Condition(&pod.Status, g.ConditionType)
			return gate == nil || gate.Status != corev1.ConditionTrue
		})
	}
	// A kubelet says nothing of a volume that it cannot mount.
	return started != nil && slices.ContainsFunc(effective.Uses(pod.Namespace, &pod.Spec), func(use effective.Use) bool {
		return c.options.Record.Get(use.Source) == nil
	})
}
