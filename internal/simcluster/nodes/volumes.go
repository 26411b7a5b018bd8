package nodes

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
)

// claimsOf returns the names of a pod's claims.
func claimsOf(pod *corev1.Pod) (names []string) {
	for i := range pod.Spec.Volumes {
		if name := volume.ClaimName(pod, &pod.Spec.Volumes[i]); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// attachments knows which pods have a disk mounted, by its claim. Only Sync touches it.
type attachments map[kube.Key]sets.Set[kube.Key]

// attach tells whether each of the pod's claims is bound, and its volume free for the pod's
// node. If so, the pod holds them from now on. The scheduler has seen to the first, unless
// the pod names its node.
func (k *Kubelet) attach(pod *corev1.Pod) bool {
	key := kube.KeyOf(pod)
	for _, name := range claimsOf(pod) {
		claimKey := typed.Claims.Key(pod.Namespace, name)
		claim := typed.Claims.Get(k.client, pod.Namespace, name)
		if claim == nil || claim.Spec.VolumeName == "" {
			k.waiters.Wait(key, claimKey)
			return false
		}
		if holder, held := k.holderElsewhere(claim, pod.Spec.NodeName); held {
			k.waiters.Wait(key, holder)
			return false
		}
	}
	k.hold(pod)
	return true
}

func (k *Kubelet) hold(pod *corev1.Pod) {
	for _, name := range claimsOf(pod) {
		claim := typed.Claims.Key(pod.Namespace, name)
		k.attached[claim] = k.attached[claim].Union(sets.New(kube.KeyOf(pod)))
	}
}

// holderElsewhere returns a pod on another node that keeps a claim's volume from this one.
func (k *Kubelet) holderElsewhere(claim *corev1.PersistentVolumeClaim, node string) (_ kube.Key, held bool) {
	if !isDiskForOneNode(typed.Volumes.Get(k.client, "", claim.Spec.VolumeName)) {
		return kube.Key{}, false
	}
	holders := k.attached[kube.KeyOf(claim)]
	for _, key := range slices.SortedFunc(maps.Keys(holders), kube.Key.Compare) {
		pod, s := typed.Pods.Get(k.client, key.Namespace, key.Name), k.sandboxes[key]
		switch {
		case pod == nil, s == nil, s.uid != pod.UID, s.mountedAt.IsZero(), !slices.Contains(claimsOf(pod), claim.Name):
			holders.Delete(key)
		case pod.Spec.NodeName != node:
			return key, true
		}
	}
	return kube.Key{}, false
}

// isDiskForOneNode is false of folders and network file systems, which are never attached.
func isDiskForOneNode(v *corev1.PersistentVolume) bool {
	if v == nil || v.Spec.HostPath != nil || v.Spec.Local != nil || v.Spec.NFS != nil {
		return false
	}
	modes := v.Spec.AccessModes
	return !slices.Contains(modes, corev1.ReadWriteMany) && !slices.Contains(modes, corev1.ReadOnlyMany)
}
