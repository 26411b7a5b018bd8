package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// growClaims gives the set's claims the size that the spec now asks for.
func (r *Reconciler) growClaims(ctx context.Context, set *v1alpha1.GroupSet) error {
	sizes := claimSizes(set)
	if len(sizes) == 0 {
		return nil
	}
	var claims corev1.PersistentVolumeClaimList
	if err := r.live.List(ctx, &claims, client.InNamespace(set.Namespace), client.MatchingLabels{v1alpha1.SetLabel: set.Name}); err != nil {
		return fmt.Errorf("listing claims: %w", err)
	}
	for _, claim := range claims.Items {
		size := sizes[claim.Name]
		if claim.Status.Phase != corev1.ClaimBound || claim.Spec.Resources.Requests.Storage().Cmp(size) >= 0 {
			continue
		}
		patch := client.MergeFrom(claim.DeepCopy())
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
		// It is forbidden if the claim's class cannot expand volumes, which no retry would change.
		if err := r.client.Patch(ctx, &claim, patch); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
			return fmt.Errorf("resizing claim %s: %w", claim.Name, err)
		}
	}
	return nil
}

// claimSizes returns the size of each claim that the spec asks for, by name.
func claimSizes(set *v1alpha1.GroupSet) map[string]resource.Quantity {
	sizes := map[string]resource.Quantity{}
	for i := range set.Spec.Roles {
		role := &set.Spec.Roles[i]
		for _, template := range role.Claims {
			for group := range limitsOf(set).replicas {
				for index := range int(role.Size) {
					sizes[claimName(podName(set, group, role, index), template.Name)] = *template.Spec.Resources.Requests.Storage()
				}
			}
		}
	}
	return sizes
}
