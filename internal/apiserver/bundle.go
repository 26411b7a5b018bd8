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

	"github.com/rollcheck/rollcheck/internal/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/apiserver/store"
	"github.com/rollcheck/rollcheck/internal/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/kube"
)

// Bundle is an operator's install manifests, decoded and compiled. It is
// immutable, so one Bundle serves any number of servers.
type Bundle struct {
	definitions []bundledDefinition
	objects     []kube.Object
}

type bundledDefinition struct {
	object   *apiextensionsv1.CustomResourceDefinition
	compiled *crd.Definition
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
		if o, ok = typed.(kube.Object); !ok {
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
	b.definitions = append(b.definitions, bundledDefinition{definition, compiled})
	return nil
}

// Install creates or replaces each object of a bundle, and any namespace that
// it lacks. Its definitions are being served when Install returns.
func (s *Server) Install(ctx context.Context, b *Bundle) error {
	for _, d := range b.definitions {
		if err := s.installDefinition(ctx, d); err != nil {
			return fmt.Errorf("installing %s: %w", kube.KeyOf(d.object), err)
		}
	}
	for _, o := range b.objects {
		if err := s.installObject(ctx, resource.Copy(o)); err != nil {
			return fmt.Errorf("installing %s: %w", kube.KeyOf(o), err)
		}
	}
	return nil
}

// installDefinition bypasses the usual road, on which a large schema would be
// copied and compared several times in every run.
func (s *Server) installDefinition(ctx context.Context, d bundledDefinition) error {
	s.reconfiguring.Lock()
	defer s.reconfiguring.Unlock()
	c := s.newCall(ctx, kube.Create, s.types.Load().ForKind(crd.GroupKind), "", d.object.Name)
	_, err := retry(c, func(entry *store.Entry) (kube.Object, error) {
		o := new(*d.object)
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

func (s *Server) installObject(ctx context.Context, o kube.Object) error {
	t := s.types.Load().ForObject(o)
	if t == nil {
		return s.unknownKind(ctx, o)
	}
	if t.Namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
		if s.Get(kube.Key{GroupKind: resource.Namespace, Name: o.GetNamespace()}) == nil {
			if _, err := s.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.GetNamespace()}}); err != nil {
				return err
			}
		}
	}
	write := s.Create
	if old := s.Get(t.Key(o.GetNamespace(), o.GetName())); old != nil {
		o.SetResourceVersion(old.GetResourceVersion())
		write = s.Update
	}
	_, err := write(ctx, o)
	return err
}
