package volume

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storage "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const (
	defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
	driver                 = "disk.rollcheck.invalid"
)

// StandardClass returns the default class of a new cluster.
func StandardClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{defaultClassAnnotation: "true"}},
		Provisioner:          driver,
		VolumeBindingMode:    new(storagev1.VolumeBindingWaitForFirstConsumer),
		AllowVolumeExpansion: new(true),
	}
}

// CanProvision tells whether a class, which may be nil, can make a volume that
// the node reaches.
func CanProvision(class *storagev1.StorageClass, node *corev1.Node) bool {
	if class == nil || class.Provisioner == storage.NotSupportedProvisioner {
		return false
	}
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(r.Values, node.Labels[r.Key])
		})
	})
}

func nameFor(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func csiVolume(name string) corev1.PersistentVolumeSource {
	return corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}}
}

// provision returns nil if the claim cannot have a volume yet.
func (b *Binder) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (*corev1.PersistentVolume, error) {
	if class == nil || claim.DeletionTimestamp != nil || claim.Spec.Selector != nil {
		return nil, nil
	}
	node, err := b.nodeFor(ctx, claim, class)
	if node == nil {
		return nil, err
	}
	name := nameFor(claim)
	v := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{storage.AnnDynamicallyProvisioned: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes:                   slices.Clone(claim.Spec.AccessModes),
			VolumeMode:                    new(ptr.Deref(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)),
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			PersistentVolumeSource:        b.source(name),
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: typed.Claims.Kind, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
		},
	}
	// Storage that many nodes write at once is a network file system, not a disk.
	if zone, ok := node.Labels[corev1.LabelTopologyZone]; ok && !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
		v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}},
		}}}}
	}
	return typed.Create(ctx, b.client, v)
}

// nodeFor picks the node in whose zone the volume is made: the scheduler's
// choice, or for a class that binds at once, each allowed node in turn.
func (b *Binder) nodeFor(ctx context.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (*corev1.Node, error) {
	if name, ok := claim.Annotations[storage.AnnSelectedNode]; ok {
		if node := typed.Nodes.Get(b.client, "", name); node != nil && CanProvision(class, node) {
			return node, nil
		}
		// Dropping the annotation asks the scheduler to choose again.
		_, err := typed.Update(ctx, b.client, claim, func(c *corev1.PersistentVolumeClaim) { delete(c.Annotations, storage.AnnSelectedNode) })
		return nil, err
	}
	if WaitsForConsumer(class) {
		return nil, nil
	}
	allowed := slices.DeleteFunc(typed.Nodes.List(b.client, ""), func(n *corev1.Node) bool { return !CanProvision(class, n) })
	if len(allowed) == 0 {
		return nil, nil
	}
	b.provisioned++
	return allowed[(b.provisioned-1)%len(allowed)], nil
}

// assignDefaultClass gives a claim without a class the newest default one.
func (b *Binder) assignDefaultClass(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	var newest *storagev1.StorageClass
	for _, class := range typed.StorageClasses.List(b.client, "") {
		if class.Annotations[defaultClassAnnotation] == "true" && (newest == nil || class.CreationTimestamp.After(newest.CreationTimestamp.Time)) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	_, err := typed.Update(ctx, b.client, claim, func(c *corev1.PersistentVolumeClaim) { c.Spec.StorageClassName = new(newest.Name) })
	return err
}
