package controller

import (
	"context"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// budgetFor returns the disruption budget that backs spec.minAvailable, or nil
// if none is needed. A budget counts pods, and each eviction may hit another
// group, so it lets go only as many pods as there are groups to spare.
func budgetFor(set *v1alpha1.GroupSet) *policyv1.PodDisruptionBudgetSpec {
	replicas := limitsOf(set).replicas
	minimum := min(int(set.Spec.MinAvailable), replicas)
	if minimum == 0 {
		return nil
	}
	pods := 0
	for i := range set.Spec.Roles {
		pods += replicas * int(set.Spec.Roles[i].Size)
	}
	return &policyv1.PodDisruptionBudgetSpec{
		Selector:                   &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.SetLabel: set.Name}},
		MinAvailable:               new(intstr.FromInt(pods - (replicas - minimum))),
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}
}

func budgetMatches(set *v1alpha1.GroupSet, have *policyv1.PodDisruptionBudget) bool {
	want := budgetFor(set)
	if want == nil || have == nil {
		return want == nil && have == nil
	}
	return equality.Semantic.DeepEqual(want.MinAvailable, have.Spec.MinAvailable) &&
		equality.Semantic.DeepEqual(want.Selector, have.Spec.Selector)
}

// readBudget returns nil if the set has no budget of its own.
func (r *Reconciler) readBudget(ctx context.Context, from client.Reader, set *v1alpha1.GroupSet) (*policyv1.PodDisruptionBudget, error) {
	budget := &policyv1.PodDisruptionBudget{}
	if err := from.Get(ctx, client.ObjectKeyFromObject(set), budget); err != nil || !r.belongsTo(set, budget) {
		return nil, client.IgnoreNotFound(err)
	}
	return budget, nil
}

func (r *Reconciler) syncBudget(ctx context.Context, s *State) error {
	if budgetMatches(s.Set, s.budget) {
		return nil
	}
	have, err := r.readBudget(ctx, r.live, s.Set)
	if err != nil || budgetMatches(s.Set, have) {
		return err
	}
	switch want := budgetFor(s.Set); {
	case want == nil:
		err = r.delete(ctx, have)
	case have == nil:
		err = r.client.Create(ctx, &policyv1.PodDisruptionBudget{ObjectMeta: ownedMeta(s.Set, s.Set.Name), Spec: *want})
	default:
		have.Spec = *want
		err = r.client.Update(ctx, have)
	}
	if err != nil {
		return fmt.Errorf("writing disruption budget %s: %w", s.Set.Name, err)
	}
	return nil
}
