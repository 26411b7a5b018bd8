// Package typed lets actors read the store, and the writes to it, as k8s.io/api
// types. What it returns is stored, so it must be copied before it is changed.
package typed

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Kind is a kind whose stored objects have the Go type T.
type Kind[T kube.Object] struct{ schema.GroupVersionKind }

// The kinds that actors work with.
var (
	Claims          = Kind[*corev1.PersistentVolumeClaim]{corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")}
	ConfigMaps      = Kind[*corev1.ConfigMap]{corev1.SchemeGroupVersion.WithKind("ConfigMap")}
	Namespaces      = Kind[*corev1.Namespace]{corev1.SchemeGroupVersion.WithKind("Namespace")}
	Nodes           = Kind[*corev1.Node]{corev1.SchemeGroupVersion.WithKind("Node")}
	Pods            = Kind[*corev1.Pod]{corev1.SchemeGroupVersion.WithKind("Pod")}
	Secrets         = Kind[*corev1.Secret]{corev1.SchemeGroupVersion.WithKind("Secret")}
	Services        = Kind[*corev1.Service]{corev1.SchemeGroupVersion.WithKind("Service")}
	ServiceAccounts = Kind[*corev1.ServiceAccount]{corev1.SchemeGroupVersion.WithKind("ServiceAccount")}
	Volumes         = Kind[*corev1.PersistentVolume]{corev1.SchemeGroupVersion.WithKind("PersistentVolume")}
	DaemonSets      = Kind[*appsv1.DaemonSet]{appsv1.SchemeGroupVersion.WithKind("DaemonSet")}
	Deployments     = Kind[*appsv1.Deployment]{appsv1.SchemeGroupVersion.WithKind("Deployment")}
	ReplicaSets     = Kind[*appsv1.ReplicaSet]{appsv1.SchemeGroupVersion.WithKind("ReplicaSet")}
	Revisions       = Kind[*appsv1.ControllerRevision]{appsv1.SchemeGroupVersion.WithKind("ControllerRevision")}
	StatefulSets    = Kind[*appsv1.StatefulSet]{appsv1.SchemeGroupVersion.WithKind("StatefulSet")}
	Jobs            = Kind[*batchv1.Job]{batchv1.SchemeGroupVersion.WithKind("Job")}
	Budgets         = Kind[*policyv1.PodDisruptionBudget]{policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")}
	StorageClasses  = Kind[*storagev1.StorageClass]{storagev1.SchemeGroupVersion.WithKind("StorageClass")}
	Definitions     = Kind[*unstructured.Unstructured]{schema.GroupVersionKind{
		Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition",
	}}
)

// Key names an object of this kind.
func (k Kind[T]) Key(namespace, name string) kube.Key {
	return kube.Key{GroupKind: k.GroupKind(), Namespace: namespace, Name: name}
}

// Names tells whether an owner reference, which may be nil, is to this kind.
func (k Kind[T]) Names(ref *metav1.OwnerReference) bool {
	return ref != nil && ref.Kind == k.Kind && OwnerKind(*ref).Group == k.Group
}

// Get returns nil if there is no such object.
func (k Kind[T]) Get(c kube.Client, namespace, name string) T {
	o, _ := c.Get(k.Key(namespace, name)).(T)
	return o
}

// List is sorted by key. An empty namespace means all.
func (k Kind[T]) List(c kube.Client, namespace string) []T {
	return k.Among(c.List(k.GroupKind(), namespace))
}

// Among returns those of the objects that have this kind's type.
func (Kind[T]) Among(objects []kube.Object) []T {
	out := make([]T, 0, len(objects))
	for _, o := range objects {
		if t, ok := o.(T); ok {
			out = append(out, t)
		}
	}
	return out
}

// Change returns both sides of a write, if it is to an object of this type.
func (Kind[T]) Change(w kube.Write) (before, after T, ok bool) {
	before, hadBefore := w.Before.(T)
	after, hasAfter := w.After.(T)
	return before, after, hadBefore || hasAfter
}

// OwnerKind returns the kind that an owner reference names.
func OwnerKind(ref metav1.OwnerReference) schema.GroupKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
}

// Definition returns the CustomResourceDefinition of a kind, or nil.
func Definition(c kube.Client, kind schema.GroupKind) *unstructured.Unstructured {
	for _, crd := range Definitions.List(c, "") {
		group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
		name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		if group == kind.Group && name == kind.Kind {
			return crd
		}
	}
	return nil
}

// Create is Client.Create, keeping the type.
func Create[T kube.Object](ctx context.Context, c kube.Client, o T) (T, error) {
	stored, err := c.Create(ctx, o)
	t, _ := stored.(T)
	return t, err
}

// Update writes a copy of o, as edit leaves it.
func Update[T kube.Object](ctx context.Context, c kube.Client, o T, edit func(T)) (T, error) {
	return write(ctx, c.Update, o, edit)
}

// UpdateStatus writes the status of a copy of o, as edit leaves it.
func UpdateStatus[T kube.Object](ctx context.Context, c kube.Client, o T, edit func(T)) (T, error) {
	return write(ctx, c.UpdateStatus, o, edit)
}

func write[T kube.Object](ctx context.Context, send func(context.Context, kube.Object) (kube.Object, error), o T, edit func(T)) (T, error) {
	edited := o.DeepCopyObject().(T)
	edit(edited)
	stored, err := send(ctx, edited)
	t, _ := stored.(T)
	return t, err
}

// Delete deletes o, and no later object of its name. It is no error if o is gone.
func Delete(ctx context.Context, c kube.Client, o kube.Object, opts metav1.DeleteOptions) error {
	opts.Preconditions = metav1.NewUIDPreconditions(string(o.GetUID()))
	if err := c.Delete(ctx, kube.KeyOf(o), opts); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// DropFinalizer removes a finalizer from an object that is being edited.
func DropFinalizer(o kube.Object, finalizer string) {
	rest := slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == finalizer })
	if len(rest) == 0 {
		rest = nil
	}
	o.SetFinalizers(rest)
}
