package admission

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

var storageClassKind = schema.GroupKind{Group: storagev1.GroupName, Kind: "StorageClass"}

func (p Plugins) setStorageClass(claim *corev1.PersistentVolumeClaim) {
	if _, legacy := claim.Annotations[corev1.BetaStorageClassAnnotation]; legacy || claim.Spec.StorageClassName != nil {
		return
	}
	var newest kube.Object
	for _, class := range p.Cluster.List(storageClassKind, "") {
		annotations := class.GetAnnotations()
		isDefault := annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		if isDefault && (newest == nil || class.GetCreationTimestamp().After(newest.GetCreationTimestamp().Time)) {
			newest = class
		}
	}
	if newest != nil {
		claim.Spec.StorageClassName = new(newest.GetName())
	}
}

func (p Plugins) checkExpansion(claim, old *corev1.PersistentVolumeClaim) error {
	if claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	if old.Status.Phase != corev1.ClaimBound {
		return errors.New("only bound persistent volume claims can be expanded")
	}
	class, ok := p.Cluster.Get(kube.Key{GroupKind: storageClassKind, Name: ptr.Deref(old.Spec.StorageClassName, "")}).(*storagev1.StorageClass)
	if !ok || !ptr.Deref(class.AllowVolumeExpansion, false) {
		return errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize")
	}
	return nil
}
