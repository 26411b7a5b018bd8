package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// Stranded is a pod with claims that the scheduler has turned down. A claim may
// have been deleted, or made anew in another zone, since the pod was built.
type Stranded struct {
	Member Member
	Pod    *corev1.Pod
}

func stranded(m Member, pod *corev1.Pod) bool {
	return len(m.Role.Claims) > 0 && pod.DeletionTimestamp == nil && hasCondition(pod, corev1.PodScheduled, corev1.ConditionFalse)
}

func claimName(pod, template string) string {
	return pod + "-" + template
}

// place creates a member's claims and pins its pod to a zone: that of its own
// volumes, or else that of its group's. It returns false if the pod must wait
// for a claim to finish terminating.
//
// Claims are read live and nothing is remembered: a name can come back as
// another claim, in another zone.
func (r *Reconciler) place(ctx context.Context, set *v1alpha1.GroupSet, m Member, pod *corev1.Pod) (bool, error) {
	claims, err := r.ensureClaims(ctx, set, m)
	if err != nil {
		return false, err
	}
	for _, claim := range claims {
		if claim.DeletionTimestamp != nil {
			return false, nil
		}
	}
	if pinOf(&pod.Spec) != "" {
		return true, nil
	}

	zone, err := r.firstZone(ctx, set, claims)
	if zone == "" && err == nil {
		zone, err = r.groupZone(ctx, set, m, claims)
	}
	if zone != "" {
		pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, labels.Set{corev1.LabelTopologyZone: zone})
	}
	return err == nil, err
}

// rescue gives a stranded pod its claims back, or deletes it if it is pinned
// away from them.
func (r *Reconciler) rescue(ctx context.Context, s *State, stranded Stranded) error {
	claims, err := r.ensureClaims(ctx, s.Set, stranded.Member)
	pin := pinOf(&stranded.Pod.Spec)
	if err != nil || pin == pinOf(&stranded.Member.Role.Template.Spec) {
		return err
	}
	zone, err := r.firstZone(ctx, s.Set, claims)
	if err != nil || zone == "" || zone == pin {
		return err
	}
	return r.delete(ctx, stranded.Pod)
}

func pinOf(pod *corev1.PodSpec) string {
	return pod.NodeSelector[corev1.LabelTopologyZone]
}

// ensureClaims returns a member's claims. They have no owner, so that deleting a
// set loses no data.
func (r *Reconciler) ensureClaims(ctx context.Context, set *v1alpha1.GroupSet, m Member) ([]*corev1.PersistentVolumeClaim, error) {
	var claims []*corev1.PersistentVolumeClaim
	for _, template := range m.Role.Claims {
		key := client.ObjectKey{Namespace: set.Namespace, Name: claimName(m.Name, template.Name)}
		claim := &corev1.PersistentVolumeClaim{}
		err := r.live.Get(ctx, key, claim)
		if apierrors.IsNotFound(err) {
			claim.ObjectMeta = metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{v1alpha1.SetLabel: set.Name}}
			claim.Spec = *template.Spec.DeepCopy()
			err = r.client.Create(ctx, claim)
		}
		if err != nil {
			return nil, fmt.Errorf("providing claim %s: %w", key.Name, err)
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// groupZone returns the zone of the first role whose first pod has a bound claim,
// provided that the member's own claims can follow it there.
func (r *Reconciler) groupZone(ctx context.Context, set *v1alpha1.GroupSet, m Member, own []*corev1.PersistentVolumeClaim) (string, error) {
	for _, claim := range own {
		if follows, err := r.followsPod(ctx, claim); !follows {
			return "", err
		}
	}
	for i := range m.Revision.Roles {
		role := &m.Revision.Roles[i]
		for _, template := range role.Claims {
			key := client.ObjectKey{Namespace: set.Namespace, Name: claimName(podName(set, m.Group, role, 0), template.Name)}
			claim := &corev1.PersistentVolumeClaim{}
			err := r.live.Get(ctx, key, claim)
			if client.IgnoreNotFound(err) != nil {
				return "", err
			}
			if claim.Spec.VolumeName != "" && claim.DeletionTimestamp == nil {
				return r.Zone(ctx, set, claim)
			}
		}
	}
	return "", nil
}

// followsPod reports whether a claim's volume can be wherever its pod is.
func (r *Reconciler) followsPod(ctx context.Context, claim *corev1.PersistentVolumeClaim) (bool, error) {
	name := ptr.Deref(claim.Spec.StorageClassName, "")
	if name == "" {
		return false, nil
	}
	var class storagev1.StorageClass
	if err := r.live.Get(ctx, client.ObjectKey{Name: name}, &class); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer && len(class.AllowedTopologies) == 0, nil
}

func (r *Reconciler) firstZone(ctx context.Context, set *v1alpha1.GroupSet, claims []*corev1.PersistentVolumeClaim) (string, error) {
	for _, claim := range claims {
		if claim.Spec.VolumeName == "" {
			continue
		}
		if zone, err := r.Zone(ctx, set, claim); zone != "" || err != nil {
			return zone, err
		}
	}
	return "", nil
}

func (r *Reconciler) zone(ctx context.Context, _ *v1alpha1.GroupSet, claim *corev1.PersistentVolumeClaim) (string, error) {
	var volume corev1.PersistentVolume
	if err := r.live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, &volume); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil || len(affinity.Required.NodeSelectorTerms) != 1 {
		return "", nil
	}
	for _, rule := range affinity.Required.NodeSelectorTerms[0].MatchExpressions {
		if rule.Key == corev1.LabelTopologyZone && rule.Operator == corev1.NodeSelectorOpIn && len(rule.Values) == 1 {
			return rule.Values[0], nil
		}
	}
	return "", nil
}
