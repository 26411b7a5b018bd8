package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// RootCA is the ConfigMap that every namespace of a real cluster has.
const RootCA = "kube-root-ca.crt"

// Client is the simulated API server without the wire, for built-in actors.
//
// Reads are live and return stored objects. Writes take ownership of their
// argument, whose apiVersion and kind may be unset if it is typed. They pass
// through the same defaults, admission and validation as a request would, and
// fail with the same *apierrors.StatusError.
type Client interface {
	// Get returns nil if there is no such object.
	Get(key Key) Object
	// List is sorted by key. An empty namespace means all.
	List(kind schema.GroupKind, namespace string) []Object
	// Dependents returns the objects with an owner reference to uid, by key.
	Dependents(uid types.UID) []Object
	// InNamespace returns every object in a namespace, by key.
	InNamespace(namespace string) []Object

	Create(ctx context.Context, o Object) (Object, error)
	Update(ctx context.Context, o Object) (Object, error)
	// UpdateStatus takes a shallow copy of a stored pod too, if its status is new.
	UpdateStatus(ctx context.Context, o Object) (Object, error)
	Delete(ctx context.Context, key Key, opts metav1.DeleteOptions) error
	// Bind posts to a pod's binding subresource.
	Bind(ctx context.Context, pod Key, node string) error
	// Finalize drops "kubernetes" from a namespace's spec.finalizers.
	Finalize(ctx context.Context, namespace string) error

	// Unmodelled tells the Observer that the actor in ctx met something that
	// the simulator lacks.
	Unmodelled(ctx context.Context, what string)
}
