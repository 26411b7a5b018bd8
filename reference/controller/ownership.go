package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// ownedMeta is the metadata of a new object that belongs to set.
func ownedMeta(set *v1alpha1.GroupSet, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       set.Namespace,
		Name:            name,
		Labels:          map[string]string{v1alpha1.SetLabel: set.Name},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, v1alpha1.GroupSetKind)},
	}
}

func labelledFor(set *v1alpha1.GroupSet) []client.ListOption {
	return []client.ListOption{
		client.InNamespace(set.Namespace),
		client.MatchingLabels{v1alpha1.SetLabel: set.Name},
		client.UnsafeDisableDeepCopy,
	}
}

// setOf names the set that controls an object, or that would adopt it.
func (r *Reconciler) setOf(_ context.Context, o client.Object) []ctrl.Request {
	name := o.GetLabels()[v1alpha1.SetLabel]
	if owner := r.ControllerOf(o); owner != nil && owner.Kind == v1alpha1.GroupSetKind.Kind {
		name = owner.Name
	}
	if name == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: o.GetNamespace(), Name: name}}}
}

// belongsTo reports whether set controls o or may adopt it. The label is not
// enough: an earlier set of the same name may have left objects that the garbage
// collector has yet to reach.
func (r *Reconciler) belongsTo(set *v1alpha1.GroupSet, o client.Object) bool {
	if owner := r.ControllerOf(o); owner != nil {
		return owner.UID == set.UID
	}
	return o.GetLabels()[v1alpha1.SetLabel] == set.Name
}

// ownedBy returns the items that belong to set, sorted by name: the cache lists
// in map order.
func ownedBy[T any, P interface {
	*T
	client.Object
}](r *Reconciler, set *v1alpha1.GroupSet, items []T) []P {
	var owned []P
	for i := range items {
		if o := P(&items[i]); r.belongsTo(set, o) {
			owned = append(owned, o)
		}
	}
	slices.SortFunc(owned, func(a, b P) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return owned
}

func noteOrphans[P client.Object](r *Reconciler, s *State, objects ...P) {
	for _, o := range objects {
		if r.ControllerOf(o) == nil && o.GetDeletionTimestamp() == nil {
			s.orphans = append(s.orphans, o)
		}
	}
}

// adopt takes over, as they are, the objects that were left when a set of this
// name was deleted with --cascade=orphan.
func (r *Reconciler) adopt(ctx context.Context, s *State) error {
	// They may be orphans because this very set was deleted since it was read.
	var now v1alpha1.GroupSet
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(s.Set), &now); err != nil || now.UID != s.Set.UID || now.DeletionTimestamp != nil {
		return client.IgnoreNotFound(err)
	}
	for _, orphan := range s.orphans {
		adopted := orphan.DeepCopyObject().(client.Object)
		if err := ctrl.SetControllerReference(s.Set, adopted, r.client.Scheme()); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(orphan, client.MergeFromWithOptimisticLock{})
		if err := r.client.Patch(ctx, adopted, patch); err != nil {
			return fmt.Errorf("adopting %s: %w", orphan.GetName(), err)
		}
	}
	return nil
}
