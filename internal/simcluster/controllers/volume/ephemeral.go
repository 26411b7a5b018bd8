package volume

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Ephemeral creates the claims of pods' generic ephemeral volumes.
type Ephemeral struct {
	Client  kube.Client
	waiters actor.Waiters
}

// Observe implements actor.Controller.
func (e *Ephemeral) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case *corev1.Pod:
		if (w.Before == nil || w.After == nil) && slices.ContainsFunc(o.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
			return []kube.Key{kube.KeyOf(o)}
		}
	case *corev1.PersistentVolumeClaim:
		if w.After == nil {
			return e.waiters.Wake(kube.KeyOf(o))
		}
	}
	return nil
}

// Sync implements actor.Controller.
func (e *Ephemeral) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	e.waiters.Cancel(key)
	pod := typed.Pods.Get(e.Client, key.Namespace, key.Name)
	if pod == nil || pod.DeletionTimestamp != nil {
		return 0, nil
	}
	for _, v := range pod.Spec.Volumes {
		if v.Ephemeral == nil || v.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		claim := typed.Claims.Key(pod.Namespace, ClaimName(pod, &v))
		e.waiters.Wait(key, claim)
		if e.Client.Get(claim) != nil {
			continue
		}
		template := v.Ephemeral.VolumeClaimTemplate.DeepCopy()
		if _, err := e.Client.Create(ctx, &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: claim.Namespace, Name: claim.Name, Labels: template.Labels, Annotations: template.Annotations,
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(pod, typed.Pods.GroupVersionKind)},
			},
			Spec: template.Spec,
		}); err != nil {
			return 0, err
		}
	}
	return 0, nil
}
