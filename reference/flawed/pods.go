package flawed

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
)

// podReconciler is a second controller, for the flaws that write to pods. The
// set is nil if it is gone or going.
type podReconciler func(ctx context.Context, set *v1alpha1.GroupSet, pod *corev1.Pod) (ctrl.Result, error)

func (r podReconciler) setup(mgr ctrl.Manager) error {
	adapter := reconcile.AsReconciler[*corev1.Pod](mgr.GetClient(), podAdapter{mgr.GetClient(), r})
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(adapter)
}

type podAdapter struct {
	cache client.Reader
	next  podReconciler
}

func (a podAdapter) Reconcile(ctx context.Context, pod *corev1.Pod) (ctrl.Result, error) {
	name, ok := pod.Labels[v1alpha1.SetLabel]
	if !ok {
		return ctrl.Result{}, nil
	}
	set := &v1alpha1.GroupSet{}
	err := a.cache.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, set)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err != nil || set.DeletionTimestamp != nil {
		set = nil
	}
	return a.next(ctx, set, pod)
}

// newestRole returns the role of that name in the set's spec, or nil.
func newestRole(s *controller.State, name string) *v1alpha1.Role {
	for i := range s.Newest.Roles {
		if role := &s.Newest.Roles[i]; role.Name == name {
			return role
		}
	}
	return nil
}

// membersFromLiveSpec builds a group's first role from the group's revision, and
// the others from whatever the spec says now.
func membersFromLiveSpec(op *operator) {
	op.Build = func(s *controller.State, m controller.Member) *corev1.Pod {
		if role := newestRole(s, m.Role.Name); role != nil && m.Role.Name != m.Revision.Roles[0].Name {
			m.Role = role
		}
		return op.right.Build(s, m)
	}
}
