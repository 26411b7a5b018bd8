package main

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (p *pass) claimSize() resource.Quantity {
	return *resource.NewQuantity(p.spec.Storage.SizeGi<<30, resource.BinarySI)
}

func (p *pass) claimTemplate() corev1.PersistentVolumeClaim {
	return corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: p.claimSize()}},
		},
	}
}

// replaceForResize deletes a StatefulSet whose claim template is out of date, since that
// cannot be changed. Its pods are left running, for the next one to adopt.
func (p *pass) replaceForResize(ctx context.Context, set *appsv1.StatefulSet) (wait bool, err error) {
	if !metav1.IsControlledBy(set, p.store) {
		return false, nil
	}
	if set.DeletionTimestamp != nil {
		return true, nil
	}
	if set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().Cmp(p.claimSize()) == 0 {
		return false, nil
	}
	policy := metav1.DeletePropagationOrphan
	if p.flaw == resizeCascades {
		policy = metav1.DeletePropagationForeground
	}
	return true, p.Delete(ctx, set, client.PropagationPolicy(policy), client.Preconditions{UID: &set.UID})
}

// growClaims resizes the claims that exist. Only one that is bound can be.
func (p *pass) growClaims(ctx context.Context) error {
	var claims corev1.PersistentVolumeClaimList
	if err := p.List(ctx, &claims, p.ofDatabase()...); err != nil {
		return err
	}
	for _, claim := range claims.Items {
		tooSmall := claim.Spec.Resources.Requests.Storage().Cmp(p.claimSize()) < 0
		if !tooSmall || p.flaw == resizeIgnored || claim.Status.Phase != corev1.ClaimBound || claim.DeletionTimestamp != nil {
			continue
		}
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = p.claimSize()
		if err := p.Update(ctx, &claim); err != nil {
			return err
		}
	}
	return nil
}

// deleteUnmountedClaims is meant for those that a scale-down has left behind.
func (p *pass) deleteUnmountedClaims(ctx context.Context) error {
	var claims corev1.PersistentVolumeClaimList
	var pods corev1.PodList
	if err := errors.Join(p.List(ctx, &claims, p.ofDatabase()...), p.live.List(ctx, &pods, p.ofDatabase()...)); err != nil {
		return err
	}
	for _, claim := range claims.Items {
		mounted := slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return "data-"+pod.Name == claim.Name && pod.DeletionTimestamp == nil })
		if mounted || claim.Status.Phase != corev1.ClaimBound {
			continue
		}
		if err := p.Delete(ctx, &claim, client.Preconditions{UID: &claim.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
