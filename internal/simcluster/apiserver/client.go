package apiserver

import (
	"context"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

var _ kube.Client = (*Server)(nil)

// Get returns the stored object, or nil.
func (s *Server) Get(key kube.Key) kube.Object {
	if entry := s.store.Get(key); entry != nil {
		return entry.Object
	}
	return nil
}

// List returns the stored objects of a kind, by key. An empty namespace means all.
func (s *Server) List(kind schema.GroupKind, namespace string) []kube.Object {
	objects, _ := s.store.List(kind, namespace)
	return objects
}

// Dependents returns the objects with an owner reference to uid, by key.
func (s *Server) Dependents(uid types.UID) []kube.Object { return s.store.Dependents(uid) }

// InNamespace returns every object in a namespace, by key.
func (s *Server) InNamespace(namespace string) []kube.Object { return s.store.InNamespace(namespace) }

// Namespaced tells whether a kind's objects live in namespaces, and whether the
// server knows the kind at all.
func (s *Server) Namespaced(kind schema.GroupKind) (namespaced, known bool) {
	t := s.types.Load().ForKind(kind)
	return t != nil && t.Namespaced, t != nil
}

// Replicas returns what an object's scale subresource asks for. It is false if
// there is no such object, or it has none.
func (s *Server) Replicas(key kube.Key) (int32, bool) {
	t, o := s.types.Load().ForKind(key.GroupKind), s.Get(key)
	if t == nil || !t.Scale || o == nil {
		return 0, false
	}
	scale, err := t.ScaleOf(o)
	if err != nil {
		return 0, false
	}
	return scale.Spec.Replicas, true
}

// Create stores a new object.
func (s *Server) Create(ctx context.Context, o kube.Object) (kube.Object, error) {
	c, o, err := s.callWith(ctx, kube.Create, "", o)
	if err != nil {
		return nil, err
	}
	o, err = c.create(o)
	return o, c.report(err)
}

// Update replaces an object, except for its status.
func (s *Server) Update(ctx context.Context, o kube.Object) (kube.Object, error) {
	return s.put(ctx, o, "")
}

// UpdateStatus replaces an object's status.
func (s *Server) UpdateStatus(ctx context.Context, o kube.Object) (kube.Object, error) {
	return s.put(ctx, o, "status")
}

// Finalize drops "kubernetes" from a namespace's spec.finalizers.
func (s *Server) Finalize(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if stored, ok := s.Get(kube.Key{GroupKind: resource.Namespace, Name: name}).(*corev1.Namespace); ok {
		namespace = stored.DeepCopy()
	}
	namespace.Spec.Finalizers = slices.DeleteFunc(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f == corev1.FinalizerKubernetes })
	_, err := s.put(ctx, namespace, "finalize")
	return err
}

func (s *Server) put(ctx context.Context, o kube.Object, subresource string) (kube.Object, error) {
	c, o, err := s.callWith(ctx, kube.Update, subresource, o)
	if err != nil {
		return nil, err
	}
	if subresource == "status" && !c.typ.Status {
		return nil, c.report(errNoSuchPath)
	}
	o, _, err = c.update(c.replaceWith(o), c.typ.CreateOnUpdate)
	return o, c.report(err)
}

// Delete removes an object, or starts to.
func (s *Server) Delete(ctx context.Context, key kube.Key, options metav1.DeleteOptions) error {
	t := s.types.Load().ForKind(key.GroupKind)
	if t == nil {
		return notServed(key.GroupKind.String())
	}
	c := s.newCall(ctx, kube.Delete, t, key.Namespace, key.Name)
	_, _, err := c.delete(options)
	return c.report(err)
}

// Bind assigns a pod to a node.
func (s *Server) Bind(ctx context.Context, pod kube.Key, node string) error {
	c := s.newCall(ctx, kube.Update, s.types.Load().ForKind(resource.Pod), pod.Namespace, pod.Name)
	c.Subresource = "binding"
	binding := resource.Binding.New().(*corev1.Binding)
	binding.Namespace, binding.Name, binding.Target = pod.Namespace, pod.Name, corev1.ObjectReference{Kind: "Node", Name: node}
	return c.report(c.bind(binding))
}

// Unmodelled tells the observer that the actor in ctx met something that the
// simulator lacks.
func (s *Server) Unmodelled(ctx context.Context, what string) {
	s.observer.Unmodelled(kube.ActorOf(ctx), what)
}

// callWith starts a call that writes o, and returns o as decoding would leave it.
func (s *Server) callWith(ctx context.Context, verb kube.Verb, subresource string, o kube.Object) (*call, kube.Object, error) {
	t := s.types.Load().ForObject(o)
	if t == nil {
		return nil, nil, s.unknownKind(ctx, o)
	}
	c := s.newCall(ctx, verb, t, o.GetNamespace(), o.GetName())
	c.Subresource = subresource
	o, err := t.Adopt(o)
	if err == nil && t.Custom != nil {
		_, err = t.Custom.Coerce(o.(*unstructured.Unstructured))
	}
	if err != nil {
		return nil, nil, c.report(wire.Failure(http.StatusBadRequest, metav1.StatusReasonBadRequest, err.Error()))
	}
	if subresource == "status" && t.Custom == nil {
		// The rest may be a stored object's, and has its defaults.
		holder := t.New()
		resource.ShareField(holder, o, "Status")
		s.setDefaults(t, holder)
		resource.ShareField(o, holder, "Status")
	} else {
		s.setDefaults(t, o)
	}
	return c, o, nil
}
