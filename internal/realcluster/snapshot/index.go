package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/pager"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
)

// requestsAtOnce bounds the load on the API server.
const requestsAtOnce = 8

// resource is a kind that the cluster serves.
type resource struct {
	schema.GroupVersionResource
	kind       schema.GroupKind
	namespaced bool
	entries    []*entry
	// unlisted is why its objects are not known, if they are not.
	unlisted error
}

// entry is what is known of an object before it is read.
type entry struct {
	kube.Key
	resource *resource
	uid      types.UID
	owners   []metav1.OwnerReference
	labels   map[string]string
}

// index has every object that can be listed.
type index struct {
	resources []*resource
	byKey     map[kube.Key]*entry
	byUID     map[types.UID]*entry
	ownedBy   map[types.UID][]*entry
	// undiscovered has the API versions whose servers did not answer.
	undiscovered []schema.GroupVersion
}

func (c *Cluster) index(ctx context.Context, namespaces []string) (*index, error) {
	all := &index{byKey: map[kube.Key]*entry{}, byUID: map[types.UID]*entry{}, ownedBy: map[types.UID][]*entry{}}
	if err := all.discover(ctx, c.discovery); err != nil {
		return nil, err
	}
	listing, ctx := errgroup.WithContext(ctx)
	listing.SetLimit(requestsAtOnce)
	for _, r := range all.resources {
		listing.Go(func() error {
			r.unlisted = c.listEntries(ctx, r, namespaces)
			if r.unlisted != nil && slices.Contains(workloadKinds, r.kind) {
				return r.explainUnlisted()
			}
			return ctx.Err()
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	for _, r := range all.resources {
		for _, e := range r.entries {
			all.byKey[e.Key], all.byUID[e.uid] = e, e
			for _, owner := range e.owners {
				all.ownedBy[owner.UID] = append(all.ownedBy[owner.UID], e)
			}
		}
	}
	return all, nil
}

func (all *index) discover(ctx context.Context, client *discovery.DiscoveryClient) error {
	lists, err := client.ServerPreferredResourcesWithContext(ctx)
	// A metrics server that is down is common, and no reason to stop.
	if failed, partly := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); partly {
		all.undiscovered = slices.Collect(maps.Keys(failed.Groups))
	} else if err != nil {
		return fmt.Errorf("asking the cluster for its kinds: %w", err)
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"get", "list"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return err
		}
		for _, served := range list.APIResources {
			kind := schema.GroupKind{Group: version.Group, Kind: served.Kind}
			if !isPassing(kind) {
				all.resources = append(all.resources, &resource{GroupVersionResource: version.WithResource(served.Name), kind: kind, namespaced: served.Namespaced})
			}
		}
	}
	slices.SortFunc(all.resources, func(a, b *resource) int { return cmp.Compare(a.kind.String(), b.kind.String()) })
	return nil
}

func (c *Cluster) listEntries(ctx context.Context, r *resource, namespaces []string) error {
	for _, namespace := range r.scopes(namespaces) {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return c.metadata.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, options)
		})
		err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			o, err := meta.Accessor(item)
			if err != nil {
				return err
			}
			key := kube.Key{GroupKind: r.kind, Namespace: o.GetNamespace(), Name: o.GetName()}
			r.entries = append(r.entries, &entry{Key: key, resource: r, uid: o.GetUID(), owners: o.GetOwnerReferences(), labels: o.GetLabels()})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scopes returns the namespaces to list a resource in.
func (r *resource) scopes(namespaces []string) []string {
	if !r.namespaced || len(namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}

// explainUnlisted is the error for a kind without which some pods would be left out unnoticed.
func (r *resource) explainUnlisted() error {
	if apierrors.IsForbidden(r.unlisted) && r.namespaced {
		return fmt.Errorf("%w; a snapshot needs to get and list those, so if you may only in some namespaces, name them with --namespace", r.unlisted)
	}
	return fmt.Errorf("listing %s: %w", r.GroupResource(), r.unlisted)
}

// notes tells of the kinds that could not be listed. Those that a snapshot always looks
// for come first.
func (all *index) notes() (notes []string) {
	const shown = 6
	var usual, others []string
	for _, r := range all.resources {
		switch {
		case r.unlisted == nil:
		case slices.Contains(slices.Concat(namedKinds, clusterKinds), r.kind):
			usual = append(usual, r.GroupResource().String())
		case r.namespaced:
			others = append(others, r.GroupResource().String())
		}
	}
	for _, version := range all.undiscovered {
		if !isPassing(schema.GroupKind{Group: version.Group}) {
			others = append(others, version.String())
		}
	}
	slices.Sort(others)
	if unlisted := slices.Concat(usual, others); len(unlisted) > 0 {
		names := strings.Join(printable.First(unlisted, max(shown, len(usual)), strings.Clone), ", ")
		notes = append(notes, "the snapshot could not list "+names+"; an operator that makes or reads those may act differently")
	}
	return notes
}
