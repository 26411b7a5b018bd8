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
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Controller is the StatefulSet controller's actor.Controller.
type Controller struct {
	client    kube.Client
	version   func() kinds.Version
	pods      *workload.Family[*appsv1.StatefulSet, *corev1.Pod]
	revisions *workload.Family[*appsv1.StatefulSet, *appsv1.ControllerRevision]
	news      *news
	// Only Sync touches rosters.
	rosters map[kube.Key]*roster
}

// New returns a controller, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	selector := func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector }
	return &Controller{
		client: c, version: version, news: &news{pods: map[kube.Key]sets.Set[string]{}}, rosters: map[kube.Key]*roster{},
		pods:      workload.NewFamily[*appsv1.StatefulSet, *corev1.Pod](c, typed.StatefulSets, selector),
		revisions: workload.NewFamily[*appsv1.StatefulSet, *appsv1.ControllerRevision](c, typed.StatefulSets, selector),
	}
}

// Observe implements actor.Controller. The real controller does not watch revisions.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.news.observe(w)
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
	roster    *roster
	// Pods move from the current revision to the update revision.
	current, update *appsv1.ControllerRevision
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	set := typed.StatefulSets.Get(c.client, key.Namespace, key.Name)
	if set == nil {
		delete(c.rosters, key)
		c.news.forget(key)
		return 0, nil
	}
	p := &pass{Controller: c, set: set, behaviour: c.version().Behaviour(), alarm: actor.NewAlarm()}
	p.status = appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		CollisionCount:     new(ptr.Deref(set.Status.CollisionCount, 0)),
	}
	history, err := c.revisions.Claim(ctx, set)
	if err != nil {
		return 0, err
	}
	if err := p.findRevisions(ctx, history); err != nil {
		return 0, err
	}
	if err := p.callRoll(ctx); err != nil {
		return 0, err
	}
	p.count()
	if set.DeletionTimestamp == nil {
		err = p.converge(ctx)
	}
	return p.alarm.After(), errors.Join(err, p.writeStatus(ctx), p.prune(ctx, history))
}

func (p *pass) count() {
	s, r := &p.status, p.roster
	s.Replicas, s.ReadyReplicas, s.AvailableReplicas = int32(len(r.members)), r.ready, r.available
	s.CurrentRevision, s.CurrentReplicas = p.current.Name, r.staying[p.current.Name]
	s.UpdateRevision, s.UpdatedReplicas = p.update.Name, r.staying[p.update.Name]
}

func (p *pass) writeStatus(ctx context.Context) error {
	s, replicas := &p.status, *p.set.Spec.Replicas
	completes := p.rolling() || p.behaviour.OnDeleteCompletes
	if completes && s.Replicas == replicas && s.UpdatedReplicas == replicas && s.ReadyReplicas == replicas {
		s.CurrentRevision, s.CurrentReplicas = s.UpdateRevision, s.UpdatedReplicas
	}
	if equality.Semantic.DeepEqual(s, &p.set.Status) {
		return nil
	}
	_, err := typed.UpdateStatus(ctx, p.client, p.set, func(set *appsv1.StatefulSet) { set.Status = *s })
	return err
}

func (p *pass) replicas() int { return int(*p.set.Spec.Replicas) }

func (p *pass) ordered() bool {
	return p.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

func (p *pass) rolling() bool {
	return p.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}
