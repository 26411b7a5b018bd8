// Package admission holds the admission plugins that a real API server has on
// by default and that change what a pod runs, or whether it may exist.
package admission

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Cluster is what the plugins read.
type Cluster interface {
	Get(key kube.Key) kube.Object
	List(kind schema.GroupKind, namespace string) []kube.Object
}

// Plugins is the built-in admission of one cluster.
type Plugins struct {
	Cluster Cluster
	// Suffix returns the random end of a generated name.
	Suffix func() string
}

// Create admits a new object, and may change it. Running it again on its own
// result changes nothing.
func (p Plugins) Create(gr schema.GroupResource, o kube.Object) error {
	if err := p.checkNamespace(gr, o); err != nil {
		return err
	}
	switch o := o.(type) {
	case *corev1.Pod:
		tolerateNodeFailures(o)
		if err := cmp.Or(p.setServiceAccount(o), p.setPriority(o), p.applyRuntimeClass(o)); err != nil {
			return apierrors.NewForbidden(gr, displayName(o), err)
		}
	case *corev1.PersistentVolumeClaim:
		p.setStorageClass(o)
		addFinalizer(o, "kubernetes.io/pvc-protection")
	case *corev1.PersistentVolume:
		addFinalizer(o, "kubernetes.io/pv-protection")
	}
	return nil
}

// Update admits a change to an object, and may alter it.
func (Plugins) Update(o, old kube.Object) {
	if pod, ok := o.(*corev1.Pod); ok {
		tolerateNodeFailures(pod)
		keepPriority(pod, old.(*corev1.Pod))
	}
}

// ValidateUpdate judges a change that is otherwise valid.
func (p Plugins) ValidateUpdate(gr schema.GroupResource, o, old kube.Object) error {
	if claim, ok := o.(*corev1.PersistentVolumeClaim); ok {
		if err := p.checkExpansion(claim, old.(*corev1.PersistentVolumeClaim)); err != nil {
			return apierrors.NewForbidden(gr, o.GetName(), err)
		}
	}
	return nil
}

// Delete admits a deletion.
func (Plugins) Delete(gr schema.GroupResource, o kube.Object) error {
	immortal := []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
	if _, ok := o.(*corev1.Namespace); ok && slices.Contains(immortal, o.GetName()) {
		return apierrors.NewForbidden(gr, o.GetName(), errors.New("this namespace may not be deleted"))
	}
	return nil
}

func (p Plugins) checkNamespace(gr schema.GroupResource, o kube.Object) error {
	name := o.GetNamespace()
	if name == "" {
		return nil
	}
	namespace := p.Cluster.Get(kube.Key{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: name})
	if namespace == nil {
		return apierrors.NewNotFound(corev1.Resource("namespaces"), name)
	}
	if namespace.GetDeletionTimestamp() == nil {
		return nil
	}
	err := apierrors.NewForbidden(gr, displayName(o), fmt.Errorf("unable to create new content in namespace %s because it is being terminated", name))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: corev1.NamespaceTerminatingCause, Message: fmt.Sprintf("namespace %s is being terminated", name), Field: "metadata.namespace",
	}}
	return err
}

func addFinalizer(o kube.Object, finalizer string) {
	if !slices.Contains(o.GetFinalizers(), finalizer) {
		o.SetFinalizers(append(o.GetFinalizers(), finalizer))
	}
}

func displayName(o kube.Object) string {
	if o.GetName() == "" {
		return o.GetGenerateName()
	}
	return o.GetName()
}
