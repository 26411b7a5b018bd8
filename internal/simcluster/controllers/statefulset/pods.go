package statefulset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

func (p *pass) start() int {
	return int(ptr.Deref(p.set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
}

// ordinal is negative for a pod that is not named as a member of the set.
func (p *pass) ordinal(pod string) int {
	if n, err := strconv.ParseUint(strings.TrimPrefix(pod, p.set.Name+"-"), 10, 31); err == nil && pod == p.podName(int(n)) {
		return int(n)
	}
	return -1
}

func (p *pass) podName(ordinal int) string { return p.set.Name + "-" + strconv.Itoa(ordinal) }

func (p *pass) claimName(template string, ordinal int) string {
	return template + "-" + p.podName(ordinal)
}

// revisionFor gives the current revision to the ordinals that the update is not
// to reach, or without a partition, has not reached.
func (p *pass) revisionFor(ordinal int) *appsv1.ControllerRevision {
	var held int32
	if strategy := p.set.Spec.UpdateStrategy.RollingUpdate; strategy != nil {
		held = ptr.Deref(strategy.Partition, 0)
	} else if p.rolling() {
		held = p.set.Status.CurrentReplicas
	}
	if ordinal < p.start()+int(held) {
		return p.current
	}
	return p.update
}

func (p *pass) createPod(ctx context.Context, ordinal int) error {
	revision := p.revisionFor(ordinal)
	template, err := workload.Decode(revision)
	if err != nil {
		return err
	}
	pod := workload.NewPod(template, p.set)
	pod.Name = p.podName(ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, p.set.Spec.ServiceName
	labelIdentity(pod, ordinal)
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revision.Name

	var volumes []corev1.Volume
	for _, t := range p.set.Spec.VolumeClaimTemplates {
		volumes = append(volumes, corev1.Volume{Name: t.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: p.claimName(t.Name, ordinal)},
		}})
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == t.Name })
	}
	pod.Spec.Volumes = append(volumes, pod.Spec.Volumes...)

	for _, claim := range p.claims(ordinal) {
		if p.retention().WhenScaled == deleteClaims && slices.ContainsFunc(claim.OwnerReferences, refersTo(typed.Pods.Kind, pod.Name)) {
			return fmt.Errorf("%s is yet to be collected with an earlier pod", kube.KeyOf(claim))
		}
	}
	if err := p.createClaims(ctx, ordinal); err != nil {
		return err
	}
	if pod, err = typed.Create(ctx, p.client, pod); err != nil {
		return err
	}
	return p.ownClaims(ctx, pod, false)
}

func labelIdentity(pod *corev1.Pod, ordinal int) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetPodNameLabel, pod.Name)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.PodIndexLabel, strconv.Itoa(ordinal))
}

func (p *pass) repairIdentity(ctx context.Context, ordinal int, pod *corev1.Pod) error {
	if pod.Labels[appsv1.StatefulSetPodNameLabel] == pod.Name {
		return nil
	}
	_, err := typed.Update(ctx, p.client, pod, func(pod *corev1.Pod) { labelIdentity(pod, ordinal) })
	return err
}

// claims returns those of an ordinal's claims that exist.
func (p *pass) claims(ordinal int) []*corev1.PersistentVolumeClaim {
	var claims []*corev1.PersistentVolumeClaim
	for _, t := range p.set.Spec.VolumeClaimTemplates {
		if claim := typed.Claims.Get(p.client, p.set.Namespace, p.claimName(t.Name, ordinal)); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (p *pass) createClaims(ctx context.Context, ordinal int) error {
	for _, t := range p.set.Spec.VolumeClaimTemplates {
		name := p.claimName(t.Name, ordinal)
		if claim := typed.Claims.Get(p.client, p.set.Namespace, name); claim != nil {
			if claim.DeletionTimestamp != nil {
				return fmt.Errorf("%s is being deleted", kube.KeyOf(claim))
			}
			continue
		}
		claim := t.DeepCopy()
		claim.Namespace, claim.Name, claim.Labels = p.set.Namespace, name, map[string]string{}
		maps.Copy(claim.Labels, t.Labels)
		maps.Copy(claim.Labels, p.set.Spec.Selector.MatchLabels)
		if _, err := p.client.Create(ctx, claim); err != nil {
			return err
		}
	}
	return nil
}

const deleteClaims = appsv1.DeletePersistentVolumeClaimRetentionPolicyType

func (p *pass) retention() appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy {
	return ptr.Deref(p.set.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
}

// ownClaims carries out the retention policy, by making the pod's claims
// dependents of whatever they are to be collected with.
func (p *pass) ownClaims(ctx context.Context, pod *corev1.Pod, condemned bool) error {
	var owner kube.Object
	switch {
	case condemned && p.retention().WhenScaled == deleteClaims:
		owner = pod
	case p.retention().WhenDeleted == deleteClaims:
		owner = p.set
	}
	for _, claim := range p.claims(p.ordinal(pod.Name)) {
		refs := workload.Without(workload.Without(claim.OwnerReferences, pod), p.set)
		foreign := slices.ContainsFunc(refs, func(r metav1.OwnerReference) bool { return ptr.Deref(r.Controller, false) })
		if owner != nil && (!foreign || !p.behaviour.ControlledClaims) {
			ref := workload.ControllerRef(owner)
			if !p.behaviour.ControlledClaims {
				ref.Controller, ref.BlockOwnerDeletion = nil, nil
			}
			refs = append(refs, ref)
		}
		if equality.Semantic.DeepEqual(refs, claim.OwnerReferences) {
			continue
		}
		if _, err := typed.Update(ctx, p.client, claim, func(c *corev1.PersistentVolumeClaim) { c.OwnerReferences = refs }); err != nil {
			return err
		}
	}
	return nil
}

func refersTo(kind, name string) func(metav1.OwnerReference) bool {
	return func(r metav1.OwnerReference) bool { return r.Kind == kind && r.Name == name }
}
