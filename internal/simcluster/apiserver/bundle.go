package apiserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
)

// Bundle is an operator's install manifests, decoded and compiled. One Bundle
// serves any number of servers.
type Bundle struct {
	definitions []Definition
	objects     []kube.Object
}

// Definition is a CustomResourceDefinition of a Bundle.
type Definition struct {
	Object   *apiextensionsv1.CustomResourceDefinition
	compiled *crd.Definition
}

// Target is a cluster to install a Bundle in: a Server, or a real one.
type Target interface {
	kube.Client
	// Namespaced tells whether a kind's objects live in namespaces, and whether the
	// cluster knows the kind at all.
	Namespaced(schema.GroupKind) (namespaced, known bool)
	// Define creates or replaces a definition, and returns once it is being served.
	Define(context.Context, Definition) error
}

// NewBundle does the slow part of an install. Call it once, outside any bubble.
func NewBundle(manifests []*unstructured.Unstructured) (*Bundle, error) {
	b := &Bundle{}
	for _, manifest := range manifests {
		if err := b.add(manifest); err != nil {
			return nil, fmt.Errorf("%s: %w", kube.KeyOf(manifest), err)
		}
	}
	slices.SortStableFunc(b.objects, func(x, y kube.Object) int { return cmp.Compare(installOrder(x), installOrder(y)) })
	return b, nil
}

// installOrder puts webhooks last, since nothing serves them during an install.
func installOrder(o kube.Object) int {
	switch kube.KeyOf(o).GroupKind {
	case resource.Namespace:
		return -1
	case webhook.MutatingKind, webhook.ValidatingKind:
		return 1
	}
	return 0
}

func (b *Bundle) add(manifest *unstructured.Unstructured) error {
	var o kube.Object = manifest.DeepCopy()
	if typed, err := resource.Scheme.New(manifest.GroupVersionKind()); err == nil {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, typed); err != nil {
			return err
		}
		var ok bool
		o, ok = typed.(kube.Object)
		if !ok {
			return fmt.Errorf("a %s cannot be stored", manifest.GetKind())
		}
	}
	o.SetResourceVersion("")
	o.SetUID("")
	definition, ok := o.(*apiextensionsv1.CustomResourceDefinition)
	if !ok {
		b.objects = append(b.objects, o)
		return nil
	}
	definition.Namespace = ""
	crd.Kind.Default(definition)
	compiled, errs := crd.Compile(definition)
	if len(errs) > 0 {
		return errs.ToAggregate()
	}
	b.definitions = append(b.definitions, Definition{definition, compiled})
	return nil
}

// Objects returns all that the bundle installs. They must not be modified.
func (b *Bundle) Objects() (objects []kube.Object) {
	for _, d := range b.definitions {
		objects = append(objects, d.Object)
	}
	return append(objects, b.objects...)
}

// Install creates or replaces each object of the bundle, and any namespace that
// it lacks.
func (b *Bundle) Install(ctx context.Context, t Target) error {
	for _, d := range b.definitions {
		if err := t.Define(ctx, d); err != nil {
			return fmt.Errorf("installing %s: %w", kube.KeyOf(d.Object), err)
		}
	}
	for _, o := range b.objects {
		if err := installObject(ctx, t, o); err != nil {
			return fmt.Errorf("installing %s: %w", kube.KeyOf(o), err)
		}
	}
	return nil
}

// Define bypasses the usual road, on which a large schema would be copied and
// compared several times in every run.
func (s *Server) Define(ctx context.Context, d Definition) error {
	s.reconfiguring.Lock()
	defer s.reconfiguring.Unlock()
	c := s.newCall(ctx, kube.Create, s.types.Load().ForKind(crd.GroupKind), "", d.Object.Name)
	_, err := retry(c, func(entry *store.Entry) (kube.Object, error) {
		o := new(*d.Object)
		if entry == nil {
			if err := c.checkNamesFree(o); err != nil {
				return nil, err
			}
			setSystemFields(o, &metav1.ObjectMeta{UID: s.random.uid(), CreationTimestamp: now()})
			o.Generation = 1
			crd.Establish(o, nil)
		} else {
			if s.types.Load().Definition(o.Name) == d.compiled {
				return nil, nil
			}
			old := entry.Object.(*apiextensionsv1.CustomResourceDefinition)
			c.Verb, o.Generation = kube.Update, old.Generation+1
			keepSystemFields(o, old)
			crd.Establish(o, old)
			if errs := crd.ValidateReplacement(o, old); len(errs) > 0 {
				return nil, apierrors.NewInvalid(crd.GroupKind, o.Name, errs)
			}
		}
		if s.store.Swap(c.Request, entry, &store.Entry{Key: c.Key, Written: o, Object: o}) == 0 {
			return nil, errRaced
		}
		s.define(o.Name, d.compiled)
		return o, nil
	})
	return c.report(err)
}

// keyIn returns the key that an object of a manifest has once it is installed.
func keyIn(t Target, o kube.Object) kube.Key {
	key := kube.KeyOf(o)
	if namespaced, _ := t.Namespaced(key.GroupKind); !namespaced {
		key.Namespace = ""
	} else if key.Namespace == "" {
		key.Namespace = metav1.NamespaceDefault
	}
	return key
}

func installObject(ctx context.Context, t Target, o kube.Object) error {
	key, o := keyIn(t, o), resource.Copy(o)
	o.SetNamespace(key.Namespace)
	if key.Namespace != "" && t.Get(kube.Key{GroupKind: resource.Namespace, Name: key.Namespace}) == nil {
		if _, err := t.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: key.Namespace}}); err != nil {
			return err
		}
	}
	write := t.Create
	if old := t.Get(key); old != nil {
		o.SetResourceVersion(old.GetResourceVersion())
		write = t.Update
	}
	_, err := write(ctx, o)
	return err
}
