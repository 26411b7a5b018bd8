// Package absent stands in for the built-in controllers that are not modelled.
// It writes nothing, and names a controller once the real one would act.
package absent

import (
	"context"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
)

// autoscalerPeriod is how often a real autoscaler looks at its target. Bounds
// that a target misses for less than that may never be noticed.
const autoscalerPeriod = 15 * time.Second

// Controller is an actor.Controller.
type Controller struct {
	client   kube.Client
	replicas func(kube.Key) (int32, bool)
	targets  actor.Waiters
	// strayed holds since when each autoscaler's target has been out of bounds.
	strayed map[kube.Key]time.Time
}

// New returns a controller. replicas reads an object's scale, if it has one.
func New(c kube.Client, replicas func(kube.Key) (int32, bool)) *Controller {
	return &Controller{client: c, replicas: replicas, strayed: map[kube.Key]time.Time{}}
}

// Observe implements actor.Controller.
func (c *Controller) Observe(w kube.Write) []kube.Key {
	keys := c.targets.Wake(w.Key)
	if _, autoscaler := w.Object().(*autoscalingv2.HorizontalPodAutoscaler); autoscaler || needs(w.After) != "" {
		keys = append(keys, w.Key)
	}
	return keys
}

// Sync implements actor.Controller.
func (c *Controller) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	c.targets.Cancel(key)
	o, alarm := c.client.Get(key), actor.NewAlarm()
	what := needs(o)
	if autoscaler, ok := o.(*autoscalingv2.HorizontalPodAutoscaler); ok && c.outOfBounds(autoscaler) {
		if _, already := c.strayed[key]; !already {
			c.strayed[key] = alarm.Now()
		}
		if alarm.Reached(c.strayed[key].Add(autoscalerPeriod)) {
			what = "autoscaling"
		}
	} else {
		delete(c.strayed, key)
	}
	if what != "" {
		c.client.Unmodelled(ctx, what+" ("+key.String()+")")
	}
	return alarm.After(), nil
}

// needs names the controller that would act on an object, which may be nil.
func needs(o kube.Object) string {
	switch o := o.(type) {
	case *batchv1.CronJob:
		if !*o.Spec.Suspend {
			return "the CronJob controller"
		}
	case *corev1.ReplicationController:
		if ptr.Deref(o.Spec.Replicas, 1) > 0 {
			return "the ReplicationController controller"
		}
	}
	return ""
}

// outOfBounds tells whether an autoscaler would act even without metrics, of
// which the simulated cluster has none. It leaves a target of zero alone.
func (c *Controller) outOfBounds(a *autoscalingv2.HorizontalPodAutoscaler) bool {
	ref := a.Spec.ScaleTargetRef
	target := kube.Key{GroupKind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), Namespace: a.Namespace, Name: ref.Name}
	c.targets.Wait(kube.KeyOf(a), target)
	n, ok := c.replicas(target)
	return ok && n != 0 && (n < *a.Spec.MinReplicas || n > a.Spec.MaxReplicas)
}
