// Package volume holds the controllers of persistent storage: binding,
// provisioning, reclaiming, and protecting claims that are in use.
package volume

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storage "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const volumeProtection = "kubernetes.io/pv-protection"

// Binder is the persistent volume controller, and the provisioner of every class.
type Binder struct {
	client  kube.Client
	free    Free
	pending *typed.Index[*corev1.PersistentVolumeClaim]
	// provisioned counts the volumes whose zone was the provisioner's to choose.
	provisioned int
	source      func(name string) corev1.PersistentVolumeSource
}

// NewBinder returns a Binder, which must observe every write.
func NewBinder(c kube.Client) *Binder {
	return &Binder{client: c, source: csiVolume, free: NewFree(), pending: typed.NewIndex(func(claim *corev1.PersistentVolumeClaim) []string {
		if claim.Status.Phase == corev1.ClaimBound {
			return nil
		}
		return []string{""}
	})}
}

// Free follows the volumes that a claim could still be bound to.
type Free struct {
	*typed.Index[*corev1.PersistentVolume]
}

// NewFree returns an index that must observe every write.
func NewFree() Free {
	return Free{typed.NewIndex(func(v *corev1.PersistentVolume) []string {
		if v.Status.Phase == corev1.VolumeBound || v.Status.Phase == corev1.VolumeReleased {
			return nil
		}
		return []string{""}
	})}
}

// Match returns the best volume for a claim but for those in taken, or nil.
// With no node, a claim that waits for its first consumer gets only a volume
// that is reserved for it.
func (f Free) Match(claim *corev1.PersistentVolumeClaim, node *corev1.Node, taken map[string]*corev1.PersistentVolume, waits bool) *corev1.PersistentVolume {
	volumes := slices.DeleteFunc(f.Get(""), func(v *corev1.PersistentVolume) bool { return !storage.CheckAccessModes(claim, v) })
	// The only error is for a selector that validation would have refused.
	match, _ := storage.FindMatchingVolume(claim, volumes, node, taken, waits, true)
	return match
}

// ClassOf returns the claim's storage class, or nil.
func ClassOf(c kube.Client, claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return typed.StorageClasses.Get(c, "", storage.GetPersistentVolumeClaimClass(claim))
}

// WaitsForConsumer tells whether the scheduler picks the volumes of a class,
// which may be nil.
func WaitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// Observe implements actor.Controller.
func (b *Binder) Observe(w kube.Write) []kube.Key {
	b.free.Observe(w)
	b.pending.Observe(w)
	switch o := w.Object().(type) {
	case *corev1.PersistentVolumeClaim:
		if w.After != nil {
			return []kube.Key{kube.KeyOf(o)}
		}
		if o.Spec.VolumeName != "" {
			return []kube.Key{typed.Volumes.Key("", o.Spec.VolumeName)}
		}
	case *corev1.PersistentVolume:
		if ref := o.Spec.ClaimRef; ref != nil {
			return []kube.Key{kube.KeyOf(o), typed.Claims.Key(ref.Namespace, ref.Name)}
		}
		return append([]kube.Key{kube.KeyOf(o)}, b.pending.Keys("")...)
	case *storagev1.StorageClass, *corev1.Node:
		return b.pending.Keys("")
	}
	return nil
}

// Sync implements actor.Controller.
func (b *Binder) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	switch o := b.client.Get(key).(type) {
	case *corev1.PersistentVolumeClaim:
		return 0, b.syncClaim(ctx, o)
	case *corev1.PersistentVolume:
		return 0, b.syncVolume(ctx, o)
	}
	return 0, nil
}

func (b *Binder) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if name := claim.Spec.VolumeName; name != "" {
		v := typed.Volumes.Get(b.client, "", name)
		switch {
		case v != nil && (v.Spec.ClaimRef == nil && satisfies(v, claim) || storage.IsVolumeBoundToClaim(v, claim)):
			return b.bind(ctx, claim, v)
		case claim.Status.Phase == corev1.ClaimBound:
			_, err := typed.UpdateStatus(ctx, b.client, claim, func(c *corev1.PersistentVolumeClaim) { c.Status.Phase = corev1.ClaimLost })
			return err
		}
		return nil
	}

	class := ClassOf(b.client, claim)
	if v := b.free.Match(claim, nil, nil, WaitsForConsumer(class)); v != nil {
		return b.bind(ctx, claim, v)
	}
	if !storage.PersistentVolumeClaimHasClass(claim) {
		return b.assignDefaultClass(ctx, claim)
	}
	v, err := b.provision(ctx, claim, class)
	if v == nil {
		return err
	}
	return b.bind(ctx, claim, v)
}

func satisfies(v *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return v.DeletionTimestamp == nil && v.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		storage.GetPersistentVolumeClass(v) == storage.GetPersistentVolumeClaimClass(claim) &&
		storage.CheckAccessModes(claim, v) && !storage.CheckVolumeModeMismatches(&claim.Spec, &v.Spec)
}

// bind makes whichever of its writes are still missing. A bound volume grows at
// once with its claim.
func (b *Binder) bind(ctx context.Context, claim *corev1.PersistentVolumeClaim, v *corev1.PersistentVolume) error {
	reserved, changed, err := storage.GetBindVolumeToClaim(v, claim)
	if err != nil {
		return err
	}
	if request := claim.Spec.Resources.Requests.Storage(); request.Cmp(*v.Spec.Capacity.Storage()) > 0 {
		reserved.Spec.Capacity, changed = corev1.ResourceList{corev1.ResourceStorage: *request}, true
	}
	if changed {
		if v, err = typed.Update(ctx, b.client, v, reserved.DeepCopyInto); err != nil {
			return err
		}
	}
	if err := b.setPhase(ctx, v, corev1.VolumeBound); err != nil {
		return err
	}
	if !metav1.HasAnnotation(claim.ObjectMeta, storage.AnnBindCompleted) {
		if claim, err = typed.Update(ctx, b.client, claim, func(c *corev1.PersistentVolumeClaim) {
			if c.Spec.VolumeName == "" {
				c.Spec.VolumeName = v.Name
				metav1.SetMetaDataAnnotation(&c.ObjectMeta, storage.AnnBoundByController, "yes")
			}
			metav1.SetMetaDataAnnotation(&c.ObjectMeta, storage.AnnBindCompleted, "yes")
		}); err != nil {
			return err
		}
	}
	if claim.Status.Phase == corev1.ClaimBound && claim.Status.Capacity.Storage().Equal(*v.Spec.Capacity.Storage()) {
		return nil
	}
	_, err = typed.UpdateStatus(ctx, b.client, claim, func(c *corev1.PersistentVolumeClaim) {
		c.Status.Phase, c.Status.AccessModes, c.Status.Capacity = corev1.ClaimBound, slices.Clone(v.Spec.AccessModes), v.Spec.Capacity.DeepCopy()
	})
	return err
}

func (b *Binder) syncVolume(ctx context.Context, v *corev1.PersistentVolume) error {
	if v.DeletionTimestamp != nil && v.Status.Phase != corev1.VolumeBound {
		_, err := typed.Update(ctx, b.client, v, func(v *corev1.PersistentVolume) { typed.DropFinalizer(v, volumeProtection) })
		return err
	}
	ref := v.Spec.ClaimRef
	if ref == nil || ref.UID == "" {
		return b.setPhase(ctx, v, corev1.VolumeAvailable)
	}
	if claim := typed.Claims.Get(b.client, ref.Namespace, ref.Name); claim != nil && claim.UID == ref.UID {
		return nil
	}
	if err := b.setPhase(ctx, v, corev1.VolumeReleased); err != nil {
		return err
	}
	switch v.Spec.PersistentVolumeReclaimPolicy {
	case corev1.PersistentVolumeReclaimDelete:
		return typed.Delete(ctx, b.client, v, metav1.DeleteOptions{})
	case corev1.PersistentVolumeReclaimRecycle:
		b.client.Unmodelled(ctx, "the Recycle reclaim policy of "+kube.KeyOf(v).String())
	}
	return nil
}

func (b *Binder) setPhase(ctx context.Context, v *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) error {
	if v.Status.Phase == phase {
		return nil
	}
	_, err := typed.UpdateStatus(ctx, b.client, v, func(v *corev1.PersistentVolume) { v.Status.Phase = phase })
	return err
}
