package volume

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storage "k8s.io/component-helpers/storage/volume"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Provisioner makes and deletes the volumes of every class, for a real controller
// manager to bind. They are folders, which a real kubelet mounts with no driver.
type Provisioner struct{ *Binder }

// NewProvisioner returns a Provisioner, which must observe every write.
func NewProvisioner(c kube.Client) Provisioner {
	b := NewBinder(c)
	b.source = func(name string) corev1.PersistentVolumeSource {
		return corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{
			Path: "/var/lib/rollcheck/" + name, Type: new(corev1.HostPathDirectoryOrCreate),
		}}
	}
	return Provisioner{b}
}

// AwaitsProvisioner tells whether the controller manager has asked for a claim's volume.
func AwaitsProvisioner(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimPending && metav1.HasAnnotation(claim.ObjectMeta, storage.AnnStorageProvisioner)
}

// Sync implements actor.Controller.
func (p Provisioner) Sync(ctx context.Context, key kube.Key) (_ time.Duration, err error) {
	switch o := p.client.Get(key).(type) {
	case *corev1.PersistentVolumeClaim:
		if AwaitsProvisioner(o) && typed.Volumes.Get(p.client, "", nameFor(o)) == nil {
			_, err = p.provision(ctx, o, ClassOf(p.client, o))
		}
	case *corev1.PersistentVolume:
		if o.Status.Phase == corev1.VolumeReleased && o.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
			err = typed.Delete(ctx, p.client, o, metav1.DeleteOptions{})
		}
	}
	return 0, err
}
