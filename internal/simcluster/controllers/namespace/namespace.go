// Package namespace gives each namespace its default service account, gives
// accounts their tokens, and empties a namespace that is being deleted.
package namespace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const defaultAccount = "default"

// Accounts keeps a default service account in every active namespace.
type Accounts struct{ Client kube.Client }

// Observe implements actor.Controller.
func (a *Accounts) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case *corev1.Namespace:
		if w.Before == nil {
			return []kube.Key{kube.KeyOf(o)}
		}
	case *corev1.ServiceAccount:
		if w.After == nil && o.Name == defaultAccount {
			return []kube.Key{typed.Namespaces.Key("", o.Namespace)}
		}
	}
	return nil
}

// Sync implements actor.Controller.
func (a *Accounts) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	ns := typed.Namespaces.Get(a.Client, "", key.Name)
	if ns == nil || ns.DeletionTimestamp != nil || typed.ServiceAccounts.Get(a.Client, ns.Name, defaultAccount) != nil {
		return 0, nil
	}
	_, err := a.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: defaultAccount}})
	return 0, err
}

// Deleter deletes what is in a terminating namespace, and then lets it go.
type Deleter struct {
	Client kube.Client
	// terminating holds namespace names.
	terminating sync.Map
}

// Observe implements actor.Controller.
func (d *Deleter) Observe(w kube.Write) []kube.Key {
	if ns, ok := w.Object().(*corev1.Namespace); ok {
		if w.After == nil || ns.DeletionTimestamp == nil {
			d.terminating.Delete(ns.Name)
			return nil
		}
		d.terminating.Store(ns.Name, true)
		return []kube.Key{kube.KeyOf(ns)}
	}
	if w.After == nil || w.Before == nil {
		name := w.Object().GetNamespace()
		if _, ok := d.terminating.Load(name); ok {
			return []kube.Key{typed.Namespaces.Key("", name)}
		}
	}
	return nil
}

// Sync implements actor.Controller.
func (d *Deleter) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	ns := typed.Namespaces.Get(d.Client, "", key.Name)
	if ns == nil || ns.DeletionTimestamp == nil || !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return 0, nil
	}
	contents := d.Client.InNamespace(ns.Name)
	if len(contents) == 0 {
		return 0, d.Client.Finalize(ctx, ns.Name)
	}
	var errs []error
	for _, o := range contents {
		if o.GetDeletionTimestamp() == nil {
			errs = append(errs, typed.Delete(ctx, d.Client, o, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
		}
	}
	return 0, errors.Join(errs...)
}
