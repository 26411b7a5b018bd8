// Package statefulset is the StatefulSet controller.
package statefulset

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/actor"
	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/kinds"
	"github.com/rollcheck/rollcheck/internal/kube"
)

// Controller is the StatefulSet controller's actor.Controller.
type Controller struct {
	client    kube.Client
	version   func() kinds.Version
	pods      *workload.Family[*appsv1.StatefulSet, *corev1.Pod]
	revisions *workload.Family[*appsv1.StatefulSet, *appsv1.ControllerRevision]
}

// New returns a controller, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	selector := func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector }
	return &Controller{
		client: c, version: version,
		pods:      workload.NewFamily[*appsv1.StatefulSet, *corev1.Pod](c, typed.StatefulSets, selector),
		revisions: workload.NewFamily[*appsv1.StatefulSet, *appsv1.ControllerRevision](c, typed.StatefulSets, selector),
	}
}

// Observe implements actor.Controller. The real controller does not watch revisions.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.revisions.Observe(w)
	return c.pods.Observe(w)
}

// pass is one sync of one set.
type pass struct {
	*Controller
	set       *appsv1.StatefulSet
	behaviour kinds.Behaviour
	alarm     *actor.Alarm
	status    appsv1.StatefulSetStatus
	// Pods move from the current revision to the update revision.
	current, update *appsv1.ControllerRevision
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	set := typed.StatefulSets.Get(c.client, key.Namespace, key.Name)
	if set == nil {
		return 0, nil
	}
	p := &pass{Controller: c, set: set, behaviour: c.version().Behaviour(), alarm: actor.NewAlarm()}
	p.status = appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		CollisionCount:     new(ptr.Deref(set.Status.CollisionCount, 0)),
	}
	history, err := c.revisions.Claim(ctx, set, nil)
	if err != nil {
		return 0, err
	}
	pods, err := c.pods.Claim(ctx, set, func(pod *corev1.Pod) bool { return p.ordinal(pod) >= 0 })
	if err != nil {
		return 0, err
	}
	if err := p.findRevisions(ctx, history); err != nil {
		return 0, err
	}
	p.count(pods)
	if set.DeletionTimestamp == nil {
		err = p.converge(ctx, pods)
	}
	return p.alarm.After(), errors.Join(err, p.writeStatus(ctx), p.prune(ctx, history, pods))
}

func (p *pass) count(pods []*corev1.Pod) {
	s := &p.status
	s.CurrentRevision, s.UpdateRevision, s.Replicas = p.current.Name, p.update.Name, int32(len(pods))
	for _, pod := range pods {
		if ready(pod) {
			s.ReadyReplicas++
		}
		if p.available(pod) {
			s.AvailableReplicas++
		}
		p.countRevision(pod, 1)
	}
}

func (p *pass) countRevision(pod *corev1.Pod, n int32) {
	if pod.DeletionTimestamp != nil {
		return
	}
	if revisionOf(pod) == p.current.Name {
		p.status.CurrentReplicas += n
	}
	if revisionOf(pod) == p.update.Name {
		p.status.UpdatedReplicas += n
	}
}

func (p *pass) writeStatus(ctx context.Context) error {
	s, replicas := &p.status, *p.set.Spec.Replicas
	if p.rolling() && s.Replicas == replicas && s.UpdatedReplicas == replicas && s.ReadyReplicas == replicas {
		s.CurrentRevision, s.CurrentReplicas = s.UpdateRevision, s.UpdatedReplicas
	}
	if equality.Semantic.DeepEqual(s, &p.set.Status) {
		return nil
	}
	_, err := typed.UpdateStatus(ctx, p.client, p.set, func(set *appsv1.StatefulSet) { set.Status = *s })
	return err
}

func (p *pass) ordered() bool {
	return p.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

func (p *pass) rolling() bool {
	return p.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}
