// Package garbage is the garbage collector: it deletes objects whose owners are
// gone, and carries out foreground and orphaning deletions.
package garbage

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Collector is the garbage collector's actor.Controller.
type Collector struct {
	client kube.Client
	served Scope
	graph  *graph
}

// Scope tells whether a kind is namespaced, and whether it is served at all.
type Scope func(schema.GroupKind) (namespaced, served bool)

// New returns a garbage collector, which must observe every write.
func New(c kube.Client, served Scope) *Collector {
	return &Collector{client: c, served: served, graph: newGraph()}
}

// Observe implements actor.Controller.
func (c *Collector) Observe(w kube.Write) []kube.Key { return c.graph.observe(w) }

// Sync implements actor.Controller.
func (c *Collector) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	switch o := c.client.Get(key); {
	case o == nil:
		return 0, nil
	case finalizing(o, metav1.FinalizerOrphanDependents):
		return 0, c.orphanDependents(ctx, o)
	case finalizing(o, metav1.FinalizerDeleteDependents):
		return 0, c.awaitDependents(ctx, o)
	case o.GetDeletionTimestamp() == nil:
		return 0, c.collect(ctx, o)
	}
	return 0, nil
}

func (c *Collector) orphanDependents(ctx context.Context, owner kube.Object) error {
	var errs []error
	for _, dependent := range c.client.Dependents(owner.GetUID()) {
		errs = append(errs, c.disown(ctx, dependent, owner.GetUID()))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return c.release(ctx, owner, metav1.FinalizerOrphanDependents)
}

func (c *Collector) awaitDependents(ctx context.Context, owner kube.Object) error {
	for _, dependent := range c.client.Dependents(owner.GetUID()) {
		for _, ref := range dependent.GetOwnerReferences() {
			if ref.UID == owner.GetUID() && ptr.Deref(ref.BlockOwnerDeletion, false) {
				return nil
			}
		}
	}
	return c.release(ctx, owner, metav1.FinalizerDeleteDependents)
}

// collect deletes o if no owner holds it, and otherwise drops its references to
// the owners that are gone or going.
func (c *Collector) collect(ctx context.Context, o kube.Object) error {
	var lost []types.UID
	awaited := false
	for _, ref := range o.GetOwnerReferences() {
		key, ok := c.ownerKey(o, ref)
		if !ok {
			return nil
		}
		switch owner := c.client.Get(key); {
		case owner == nil || owner.GetUID() != ref.UID:
			lost = append(lost, ref.UID)
		case finalizing(owner, metav1.FinalizerDeleteDependents):
			lost, awaited = append(lost, ref.UID), true
		}
	}
	if len(lost) == 0 {
		return nil
	}
	if len(lost) < len(o.GetOwnerReferences()) {
		return c.disown(ctx, o, lost...)
	}

	policy := metav1.DeletePropagationBackground
	switch dependents := c.client.Dependents(o.GetUID()); {
	case awaited && len(dependents) > 0:
		policy = metav1.DeletePropagationForeground
		if err := c.breakCycle(ctx, o, dependents); err != nil {
			return err
		}
	case slices.Contains(o.GetFinalizers(), metav1.FinalizerOrphanDependents):
		policy = metav1.DeletePropagationOrphan
	case slices.Contains(o.GetFinalizers(), metav1.FinalizerDeleteDependents):
		policy = metav1.DeletePropagationForeground
	}
	return typed.Delete(ctx, c.client, o, metav1.DeleteOptions{PropagationPolicy: &policy})
}

// breakCycle stops o from blocking its owners if one of its dependents waits
// too, since that dependent may be one of them.
func (c *Collector) breakCycle(ctx context.Context, o kube.Object, dependents []kube.Object) error {
	if !slices.ContainsFunc(dependents, func(d kube.Object) bool { return finalizing(d, metav1.FinalizerDeleteDependents) }) {
		return nil
	}
	_, err := typed.Update(ctx, c.client, o, func(o kube.Object) {
		refs := o.GetOwnerReferences()
		for i := range refs {
			refs[i].BlockOwnerDeletion = new(false)
		}
		o.SetOwnerReferences(refs)
	})
	return err
}

// ownerKey fails if the owner cannot be looked up: its kind is not served, or it
// is namespaced and its dependent is not. Such a dependent is never collected.
func (c *Collector) ownerKey(dependent kube.Object, ref metav1.OwnerReference) (kube.Key, bool) {
	key := kube.Key{GroupKind: typed.OwnerKind(ref), Name: ref.Name}
	namespaced, served := c.scope(key.GroupKind)
	if namespaced {
		key.Namespace = dependent.GetNamespace()
	}
	return key, served && namespaced == (key.Namespace != "")
}

func (c *Collector) disown(ctx context.Context, o kube.Object, owners ...types.UID) error {
	_, err := typed.Update(ctx, c.client, o, func(o kube.Object) {
		refs := slices.DeleteFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return slices.Contains(owners, r.UID) })
		if len(refs) == 0 {
			refs = nil
		}
		o.SetOwnerReferences(refs)
	})
	return err
}

func (c *Collector) release(ctx context.Context, o kube.Object, finalizer string) error {
	_, err := typed.Update(ctx, c.client, o, func(o kube.Object) { typed.DropFinalizer(o, finalizer) })
	return err
}

func finalizing(o kube.Object, finalizer string) bool {
	return o.GetDeletionTimestamp() != nil && slices.Contains(o.GetFinalizers(), finalizer)
}
