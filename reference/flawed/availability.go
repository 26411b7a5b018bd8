package flawed

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
)

// These flaws take down too many groups, or leave one down.

// terminatingCountsAsAvailable believes that a finalizer keeps a pod alive. It
// keeps only the object.
func terminatingCountsAsAvailable(op *operator) {
	op.Serving = func(pod *corev1.Pod) bool {
		return op.right.Serving(pod) || pod.DeletionTimestamp != nil && len(pod.Finalizers) > 0
	}
}

// finalizerHoldsMinimum guards minAvailable with a finalizer on every pod. The
// pod stops all the same, and its name stays taken.
func finalizerHoldsMinimum(op *operator) {
	const finalizer = v1alpha1.KeyPrefix + "minimum"
	op.Build = func(s *controller.State, m controller.Member) *corev1.Pod {
		pod := op.right.Build(s, m)
		controllerutil.AddFinalizer(pod, finalizer)
		return pod
	}
	op.podReconciler = func(ctx context.Context, set *v1alpha1.GroupSet, pod *corev1.Pod) (ctrl.Result, error) {
		patch := unlessChanged(pod)
		if pod.DeletionTimestamp == nil || !controllerutil.RemoveFinalizer(pod, finalizer) {
			return ctrl.Result{}, nil
		}
		if set != nil {
			if up, err := op.groupsUp(ctx, set); err != nil {
				return ctrl.Result{}, err
			} else if up < int(set.Spec.MinAvailable) {
				return ctrl.Result{RequeueAfter: 15 * time.Second}, nil
			}
		}
		return ctrl.Result{}, client.IgnoreNotFound(op.mgr.GetClient().Patch(ctx, pod, patch))
	}
}

// groupsUp counts the groups whose pods all serve.
func (op *operator) groupsUp(ctx context.Context, set *v1alpha1.GroupSet) (int, error) {
	var pods corev1.PodList
	err := op.mgr.GetClient().List(ctx, &pods, client.InNamespace(set.Namespace), client.MatchingLabels{v1alpha1.SetLabel: set.Name})
	all, down := sets.New[string](), sets.New[string]()
	for i := range pods.Items {
		pod := &pods.Items[i]
		all.Insert(pod.Labels[v1alpha1.GroupLabel])
		if !op.Serving(pod) {
			down.Insert(pod.Labels[v1alpha1.GroupLabel])
		}
	}
	return all.Len() - down.Len(), err
}

// restartIgnoresProgress paces a rollout from the moment it sees it begin. One
// that began under an earlier process is not paced at all.
func restartIgnoresProgress(op *operator) {
	inherited := map[types.UID]string{}
	op.Plan = func(s *controller.State) controller.Plan {
		if _, seen := inherited[s.Set.UID]; !seen {
			inherited[s.Set.UID] = s.Set.Status.UpdateRevision
		}
		if inherited[s.Set.UID] != s.Newest.Hash {
			return op.right.Plan(s)
		}
		unpaced := *s
		unpaced.Set = s.Set.DeepCopy()
		unpaced.Set.Spec.Rollout.MaxUnavailable, unpaced.Set.Spec.MinAvailable = s.Set.Spec.Replicas, 0
		return op.right.Plan(&unpaced)
	}
}

// budgetIgnoresUnready charges the budget only for the groups that the rollout
// itself took down.
func budgetIgnoresUnready(op *operator) {
	op.Plan = func(s *controller.State) controller.Plan {
		hopeful := *s
		hopeful.Groups = slices.Clone(s.Groups)
		for i := range hopeful.Groups {
			if g := &hopeful.Groups[i]; g.Outdated && !g.Retiring && g.Index >= int(s.Set.Spec.Rollout.Partition) {
				g.Available = true
			}
		}
		return op.right.Plan(&hopeful)
	}
}

// stuckBehindUnready replaces nothing while an outdated group is down, though
// only being replaced can bring that group up.
func stuckBehindUnready(op *operator) {
	op.Plan = func(s *controller.State) controller.Plan {
		plan := op.right.Plan(s)
		if slices.ContainsFunc(s.Groups, func(g controller.Group) bool { return g.Outdated && !g.Available && !g.Retiring }) {
			plan.Retire = nil
		}
		return plan
	}
}

// unlessChanged is a patch that conflicts as an update would. The operator's role allows no update.
func unlessChanged(pod *corev1.Pod) client.Patch {
	return client.MergeFromWithOptions(pod.DeepCopy(), client.MergeFromWithOptimisticLock{})
}
