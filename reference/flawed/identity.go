package flawed

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
)

// These flaws take one object for another. Their maps need no lock, since the
// controller has one worker.

// rememberZones caches zones for ever, under the given key.
func (op *operator) rememberZones(keyOf func(*v1alpha1.GroupSet, *corev1.PersistentVolumeClaim) string) {
	zones := map[string]string{}
	op.Zone = func(ctx context.Context, set *v1alpha1.GroupSet, claim *corev1.PersistentVolumeClaim) (zone string, err error) {
		key := keyOf(set, claim)
		if zones[key] == "" {
			zones[key], err = op.right.Zone(ctx, set, claim)
		}
		return zones[key], err
	}
}

// placementKeyedByOwner assumes that what holds for one pod holds for its siblings.
func placementKeyedByOwner(op *operator) {
	op.rememberZones(func(set *v1alpha1.GroupSet, _ *corev1.PersistentVolumeClaim) string {
		return string(set.UID)
	})
}

// placementKeyedByClaimName assumes that a name always means the same claim.
func placementKeyedByClaimName(op *operator) {
	op.rememberZones(func(_ *v1alpha1.GroupSet, claim *corev1.PersistentVolumeClaim) string {
		return client.ObjectKeyFromObject(claim).String()
	})
}

// nilControllerFlag assumes that every owner reference says if it is the controller.
func nilControllerFlag(op *operator) {
	op.ControllerOf = func(o metav1.Object) *metav1.OwnerReference {
		var found *metav1.OwnerReference
		for _, owner := range o.GetOwnerReferences() {
			if *owner.Controller {
				found = &owner
			}
		}
		return found
	}
}

// expectationKeyedByName notes, under a set's name, that it expects that set's
// pods to come up, and creates no others under the name until they have. If the
// set is deleted first they never do.
func expectationKeyedByName(op *operator) {
	expectsPodsOf := map[client.ObjectKey]types.UID{}
	op.Plan = func(s *controller.State) controller.Plan {
		plan, key := op.right.Plan(s), client.ObjectKeyFromObject(s.Set)
		switch owner, expects := expectsPodsOf[key]; {
		case expects && owner != s.Set.UID:
			plan.Start = nil
		case len(plan.Start) > 0:
			expectsPodsOf[key] = s.Set.UID
		case !slices.ContainsFunc(s.Groups, func(g controller.Group) bool { return !g.Available }):
			delete(expectsPodsOf, key)
		}
		return plan
	}
}
