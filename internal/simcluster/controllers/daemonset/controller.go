// Package daemonset is the DaemonSet controller.
package daemonset

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Controller is the DaemonSet controller's actor.Controller.
type Controller struct {
	client    kube.Client
	version   func() kinds.Version
	all       *typed.Index[*appsv1.DaemonSet]
	pods      *workload.Family[*appsv1.DaemonSet, *corev1.Pod]
	revisions *workload.Family[*appsv1.DaemonSet, *appsv1.ControllerRevision]
}

// New returns a controller, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	selector := func(ds *appsv1.DaemonSet) *metav1.LabelSelector { return ds.Spec.Selector }
	return &Controller{
		client: c, version: version,
		all:       typed.NewIndex(func(*appsv1.DaemonSet) []string { return []string{""} }),
		pods:      workload.NewFamily[*appsv1.DaemonSet, *corev1.Pod](c, typed.DaemonSets, selector),
		revisions: workload.NewFamily[*appsv1.DaemonSet, *appsv1.ControllerRevision](c, typed.DaemonSets, selector),
	}
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	c.all.Observe(w)
	if before, after, ok := typed.Nodes.Change(w); ok {
		if before != nil && after != nil && maps.Equal(before.Labels, after.Labels) && equality.Semantic.DeepEqual(before.Spec, after.Spec) {
			return nil
		}
		return c.all.Keys("")
	}
	return append(c.pods.Observe(w), c.revisions.Observe(w)...)
}

// pass is one sync of one DaemonSet.
type pass struct {
	*Controller
	ds    *appsv1.DaemonSet
	alarm *actor.Alarm
	// hash is that of the revision with the DaemonSet's template.
	hash  string
	sites []*site
	// strays are unscheduled pods whose node is gone.
	strays []*corev1.Pod
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	ds := typed.DaemonSets.Get(c.client, key.Namespace, key.Name)
	if ds == nil || ds.DeletionTimestamp != nil {
		return 0, nil
	}
	p := &pass{Controller: c, ds: ds, alarm: actor.NewAlarm()}
	old, err := p.findRevision(ctx)
	if err != nil {
		return 0, err
	}
	pods, err := c.pods.Claim(ctx, ds)
	if err != nil {
		return 0, err
	}
	p.survey(pods)

	plan := p.place()
	if plan.empty() && ds.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		plan = p.roll()
	}
	err = errors.Join(p.carryOut(ctx, plan), p.prune(ctx, old, pods), p.writeStatus(ctx))
	return p.alarm.After(), err
}

func (p *pass) writeStatus(ctx context.Context) error {
	s := appsv1.DaemonSetStatus{
		ObservedGeneration: p.ds.Generation,
		CollisionCount:     p.ds.Status.CollisionCount,
		Conditions:         slices.Clone(p.ds.Status.Conditions),
	}
	for _, site := range p.sites {
		if site.wanted {
			s.DesiredNumberScheduled++
		}
		if len(site.pods) == 0 {
			continue
		}
		if !site.wanted {
			s.NumberMisscheduled++
			continue
		}
		s.CurrentNumberScheduled++
		oldest := site.pods[0]
		if podstatus.Ready(oldest) {
			s.NumberReady++
		}
		if p.available(oldest) {
			s.NumberAvailable++
		}
		if p.updated(oldest) {
			s.UpdatedNumberScheduled++
		}
	}
	s.NumberUnavailable = s.DesiredNumberScheduled - s.NumberAvailable
	if equality.Semantic.DeepEqual(s, p.ds.Status) {
		return nil
	}
	_, err := typed.UpdateStatus(ctx, p.client, p.ds, func(ds *appsv1.DaemonSet) { s.DeepCopyInto(&ds.Status) })
	return err
}

func (p *pass) available(pod *corev1.Pod) bool {
	return actor.PodAvailable(pod, p.ds.Spec.MinReadySeconds, p.alarm)
}
