package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// client is the kube.Client of actors. It reads what has been recorded, which by
// the time that a write returns includes that write.
type client struct{ *Cluster }

func (c client) Get(key kube.Key) kube.Object { return c.options.Record.Get(key) }

func (c client) List(kind schema.GroupKind, namespace string) []kube.Object {
	return c.options.Record.Live(func(key kube.Key) bool {
		return key.GroupKind == kind && (namespace == "" || key.Namespace == namespace)
	})
}

func (c client) InNamespace(namespace string) []kube.Object {
	return c.options.Record.Live(func(key kube.Key) bool { return key.Namespace == namespace })
}

func (c client) all() []kube.Object {
	return c.options.Record.Live(func(kube.Key) bool { return true })
}

func (c client) Dependents(uid types.UID) []kube.Object {
	return slices.DeleteFunc(c.all(), func(o kube.Object) bool {
		return !slices.ContainsFunc(o.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == uid })
	})
}

func (c client) Create(ctx context.Context, o kube.Object) (kube.Object, error) {
	return c.send(o, func(to dynamic.ResourceInterface, u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return to.Create(ctx, u, metav1.CreateOptions{FieldManager: kube.ActorOf(ctx)})
	})
}

func (c client) Update(ctx context.Context, o kube.Object) (kube.Object, error) { return c.put(ctx, o) }

func (c client) UpdateStatus(ctx context.Context, o kube.Object) (kube.Object, error) {
	return c.put(ctx, o, "status")
}

func (c client) put(ctx context.Context, o kube.Object, subresource ...string) (kube.Object, error) {
	return c.send(o, func(to dynamic.ResourceInterface, u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return to.Update(ctx, u, metav1.UpdateOptions{FieldManager: kube.ActorOf(ctx)}, subresource...)
	})
}

func (c client) send(o kube.Object, write func(dynamic.ResourceInterface, *unstructured.Unstructured) (*unstructured.Unstructured, error)) (kube.Object, error) {
	u, err := untyped(o)
	if err != nil {
		return nil, err
	}
	mapping, err := c.mapping(u.GroupVersionKind().GroupKind(), u.GroupVersionKind().Version)
	if err != nil {
		return nil, err
	}
	if u, err = write(c.witnessed.Resource(mapping.Resource).Namespace(u.GetNamespace()), u); err != nil {
		return nil, err
	}
	return stored(u)
}

func (c client) Delete(ctx context.Context, key kube.Key, options metav1.DeleteOptions) error {
	mapping, err := c.mapping(key.GroupKind)
	if err != nil {
		return err
	}
	return c.witnessed.Resource(mapping.Resource).Namespace(key.Namespace).Delete(ctx, key.Name, options)
}

func (c client) Bind(ctx context.Context, pod kube.Key, node string) error {
	binding, err := untyped(&corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: node}})
	if err == nil {
		_, err = c.witnessed.Resource(pods.WithVersion("v1")).Namespace(pod.Namespace).Create(ctx, binding, metav1.CreateOptions{}, "binding")
	}
	return err
}

func (client) Finalize(context.Context, string) error {
	return errors.New("a real cluster finalizes its own namespaces")
}

func (c client) Unmodelled(ctx context.Context, what string) {
	c.options.Record.Unmodelled(kube.ActorOf(ctx), what)
}

// installer also finds what the cluster had before the run.
type installer struct{ client }

func (i installer) Get(key kube.Key) kube.Object {
	mapping, err := i.mapping(key.GroupKind)
	if err != nil {
		return nil
	}
	// If it cannot be read, creating it will fail too, and say why.
	u, err := i.seen.Resource(mapping.Resource).Namespace(key.Namespace).Get(i.ctx, key.Name, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	o, _ := stored(u)
	return o
}

func (i installer) Namespaced(kind schema.GroupKind) (namespaced, known bool) {
	mapping, err := i.mapping(kind)
	return err == nil && mapping.Scope == meta.RESTScopeNamespace, err == nil
}

// schemaLag is for an API server to take in a changed CRD, of which the CRD's status
// says nothing. Until it has, it prunes the new fields from what is written.
const schemaLag = 2 * time.Second

func (i installer) Define(ctx context.Context, d apiserver.Definition) error {
	key := kube.KeyOf(d.Object)
	before := i.Get(key)
	err := retry.OnError(retry.DefaultBackoff, apierrors.IsConflict, func() (err error) {
		o, write := d.Object.DeepCopy(), i.Create
		if old := i.Get(key); old != nil {
			o.ResourceVersion, write = old.GetResourceVersion(), i.Update
		}
		_, err = write(ctx, o)
		return err
	})
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		o, _ := i.client.Get(key).(*apiextensionsv1.CustomResourceDefinition)
		return o != nil && apihelpers.IsCRDConditionTrue(o, apiextensionsv1.Established) && !slices.ContainsFunc(o.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			_, err := i.mapping(schema.GroupKind{Group: o.Spec.Group, Kind: o.Spec.Names.Kind}, v.Name)
			return v.Served && err != nil
		}), nil
	})
	if err != nil {
		return fmt.Errorf("the cluster does not serve it: %w", err)
	}
	if now := i.client.Get(key); before != nil && now != nil && now.GetGeneration() != before.GetGeneration() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(schemaLag):
		}
	}
	return nil
}

func definitionKey(r schema.GroupResource) kube.Key { return typed.Definitions.Key("", r.String()) }

// stored gives an object the Go type that it would have in the simulator.
func stored(u *unstructured.Unstructured) (kube.Object, error) {
	empty, err := resource.Scheme.New(u.GroupVersionKind())
	o, builtIn := empty.(kube.Object)
	if err != nil || !builtIn {
		return u, nil //nolint:nilerr // It is a custom resource.
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, o); err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.KeyOf(u), err)
	}
	return o, nil
}

func untyped(o runtime.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	u := &unstructured.Unstructured{Object: content}
	if err != nil || u.GetKind() != "" {
		return u, err
	}
	kinds, _, err := resource.Scheme.ObjectKinds(o)
	if err == nil {
		u.SetGroupVersionKind(kinds[0])
	}
	return u, err
}
