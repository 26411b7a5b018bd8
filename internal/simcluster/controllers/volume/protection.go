package volume

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const claimProtection = "kubernetes.io/pvc-protection"

// ClaimName returns the name of the claim behind a pod's volume, or "".
func ClaimName(pod *corev1.Pod, v *corev1.Volume) string {
	switch {
	case v.PersistentVolumeClaim != nil:
		return v.PersistentVolumeClaim.ClaimName
	case v.Ephemeral != nil:
		return ephemeral.VolumeClaimName(pod, v)
	}
	return ""
}

// Protector keeps a deleted claim for as long as a scheduled pod uses it.
type Protector struct {
	client  kube.Client
	users   *typed.Index[*corev1.Pod]
	waiters actor.Waiters
}

// NewProtector returns a Protector, which must observe every write.
func NewProtector(c kube.Client) *Protector {
	return &Protector{client: c, users: typed.NewIndex(func(pod *corev1.Pod) []string {
		var claims []string
		for i := range pod.Spec.Volumes {
			if name := ClaimName(pod, &pod.Spec.Volumes[i]); name != "" && pod.Spec.NodeName != "" {
				claims = append(claims, pod.Namespace+"/"+name)
			}
		}
		return claims
	})}
}

// Observe implements actor.Controller.
func (p *Protector) Observe(w kube.Write) []kube.Key {
	p.users.Observe(w)
	switch o := w.Object().(type) {
	case *corev1.PersistentVolumeClaim:
		if w.After != nil && (o.DeletionTimestamp != nil) == slices.Contains(o.Finalizers, claimProtection) {
			return []kube.Key{kube.KeyOf(o)}
		}
	case *corev1.Pod:
		return p.waiters.Wake(kube.KeyOf(o))
	}
	return nil
}

// Sync implements actor.Controller.
func (p *Protector) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	p.waiters.Cancel(key)
	claim := typed.Claims.Get(p.client, key.Namespace, key.Name)
	if claim == nil || (claim.DeletionTimestamp != nil) != slices.Contains(claim.Finalizers, claimProtection) {
		return 0, nil
	}
	if claim.DeletionTimestamp != nil && p.inUse(claim) {
		return 0, nil
	}
	_, err := typed.Update(ctx, p.client, claim, func(c *corev1.PersistentVolumeClaim) {
		if c.DeletionTimestamp == nil {
			c.Finalizers = append(c.Finalizers, claimProtection)
		} else {
			typed.DropFinalizer(c, claimProtection)
		}
	})
	return 0, err
}

func (p *Protector) inUse(claim *corev1.PersistentVolumeClaim) bool {
	topic := claim.Namespace + "/" + claim.Name
	for _, pod := range p.users.Keys(topic) {
		p.waiters.Wait(kube.KeyOf(claim), pod)
	}
	// A pod that has shut down lets go of its ephemeral claims, which may be
	// all that its foreground deletion waits for.
	return slices.ContainsFunc(p.users.Get(topic), func(pod *corev1.Pod) bool {
		shutDown := pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
		return !shutDown || ephemeral.VolumeIsForPod(pod, claim) != nil
	})
}
