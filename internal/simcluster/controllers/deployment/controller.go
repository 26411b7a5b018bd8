// Package deployment is the Deployment controller.
package deployment

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// Controller is the Deployment controller's actor.Controller.
type Controller struct {
	client kube.Client
	sets   *workload.Family[*appsv1.Deployment, *appsv1.ReplicaSet]
	// pods are filed under their ReplicaSet's key.
	pods *typed.Index[*corev1.Pod]
	// recreating holds the Deployments that wait for a ReplicaSet's pods to go.
	recreating actor.Waiters
}

// New returns a controller, which must observe every write.
func New(c kube.Client) *Controller {
	selector := func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector }
	return &Controller{
		client: c,
		sets:   workload.NewFamily[*appsv1.Deployment, *appsv1.ReplicaSet](c, typed.Deployments, selector),
		pods: typed.NewIndex(func(pod *corev1.Pod) []string {
			if set, ok := replicaSetOf(pod); ok {
				return []string{set.String()}
			}
			return nil
		}),
	}
}

// Observe implements actor.Controller. Like the real controller, it takes no
// notice of a pod that stops, only of the last one's removal.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.pods.Observe(w)
	if pod, ok := w.Before.(*corev1.Pod); ok && w.After == nil {
		if set, ok := replicaSetOf(pod); ok && c.pods.Count(set.String()) == 0 {
			return c.recreating.Wake(set)
		}
	}
	return c.sets.Observe(w)
}

func replicaSetOf(pod *corev1.Pod) (kube.Key, bool) {
	if ref := metav1.GetControllerOfNoCopy(pod); typed.ReplicaSets.Names(ref) {
		return typed.ReplicaSets.Key(pod.Namespace, ref.Name), true
	}
	return kube.Key{}, false
}

// pass is one sync of one Deployment.
type pass struct {
	*Controller
	// d is a copy, whose status and revision annotation are written at the end.
	d     *appsv1.Deployment
	alarm *actor.Alarm
	// latest has the Deployment's template, and may be nil. old is oldest first.
	latest *appsv1.ReplicaSet
	old    []*appsv1.ReplicaSet
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	c.recreating.Cancel(key)
	stored := typed.Deployments.Get(c.client, key.Namespace, key.Name)
	if stored == nil {
		return 0, nil
	}
	if metav1.HasAnnotation(stored.ObjectMeta, appsv1.DeprecatedRollbackTo) {
		c.client.Unmodelled(ctx, "the annotation "+appsv1.DeprecatedRollbackTo)
	}
	sets, err := c.sets.Claim(ctx, stored)
	if err != nil {
		return 0, err
	}
	p := &pass{Controller: c, d: stored.DeepCopy(), alarm: actor.NewAlarm()}
	if err = p.sortOut(ctx, sets); err == nil {
		err = p.act(ctx)
	}
	if !equality.Semantic.DeepEqual(p.d.Status, stored.Status) || p.d.Annotations[revisionAnnotation] != stored.Annotations[revisionAnnotation] {
		_, statusErr := c.client.UpdateStatus(ctx, p.d)
		err = errors.Join(err, statusErr)
	}
	return p.alarm.After(), err
}

func (p *pass) act(ctx context.Context) error {
	if p.d.DeletionTimestamp != nil {
		p.d.Status = p.count()
		return nil
	}
	p.notePause()
	if p.d.Spec.Paused || p.resized() {
		if err := p.rescale(ctx); err != nil {
			return err
		}
		p.d.Status = p.count()
		if p.d.Spec.Paused {
			return p.prune(ctx)
		}
		return nil
	}

	roll := p.rollingUpdate
	if !p.rolling() {
		roll = p.recreate
	}
	if err := roll(ctx); err != nil {
		return err
	}
	wasComplete := p.complete(&p.d.Status)
	p.noteProgress()
	if wasComplete {
		return p.prune(ctx)
	}
	return nil
}

func (p *pass) rolling() bool {
	return p.d.Spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType
}

func (p *pass) replicas() int32 { return *p.d.Spec.Replicas }

// all returns the ReplicaSets in a new slice, with the latest last.
func (p *pass) all() []*appsv1.ReplicaSet {
	all := slices.Clone(p.old)
	if p.latest != nil {
		all = append(all, p.latest)
	}
	return all
}

// active returns the ReplicaSets that are to have pods.
func (p *pass) active() []*appsv1.ReplicaSet {
	return slices.DeleteFunc(p.all(), func(rs *appsv1.ReplicaSet) bool { return size(rs) == 0 })
}

func size(rs *appsv1.ReplicaSet) int32 { return *rs.Spec.Replicas }

func available(rs *appsv1.ReplicaSet) int32 { return rs.Status.AvailableReplicas }

func sum(sets []*appsv1.ReplicaSet, of func(*appsv1.ReplicaSet) int32) int32 {
	var n int32
	for _, rs := range sets {
		n += of(rs)
	}
	return n
}
