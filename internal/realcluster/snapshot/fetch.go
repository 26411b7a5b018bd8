package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
)

// worthListing is how many objects of a kind are quicker to list than to get one by one.
const worthListing = 50

// fetch reads objects in full. One that has gone since it was listed is left out.
func (c *Cluster) fetch(ctx context.Context, entries []*entry, namespaces []string) ([]*unstructured.Unstructured, error) {
	byResource := map[*resource][]*entry{}
	for _, e := range entries {
		byResource[e.resource] = append(byResource[e.resource], e)
	}
	var fetched collector
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(requestsAtOnce)
	for r, wanted := range byResource {
		client := c.objects.Resource(r.GroupResource().WithVersion(c.storedVersion(ctx, r)))
		// A list of Secrets would bring everyone's values.
		if len(wanted) >= worthListing && r.kind != secretKind {
			reading.Go(func() error { return fetched.list(ctx, client, wanted, r.scopes(namespaces)) })
			continue
		}
		for _, e := range wanted {
			reading.Go(func() error { return fetched.get(ctx, client, e) })
		}
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(fetched.objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(kube.KeyOf(a).String(), kube.KeyOf(b).String())
	})
	return fetched.objects, nil
}

// storedVersion returns the version in which a kind is stored, since a release will meet the
// objects in that. If the CRD cannot be read, the preferred version will do.
func (c *Cluster) storedVersion(ctx context.Context, r *resource) string {
	if !state.IsCustom(r.Group) {
		return r.Version
	}
	definitions := c.objects.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	definition, err := definitions.Get(ctx, r.GroupResource().String(), metav1.GetOptions{})
	if err != nil {
		return r.Version
	}
	for _, version := range tree.As[tree.List](definition.Object, "spec", "versions") {
		if tree.As[bool](version, "storage") && tree.As[bool](version, "served") {
			return tree.As[string](version, "name")
		}
	}
	return r.Version
}

// collector is safe for concurrent use.
type collector struct {
	mu      sync.Mutex
	objects []*unstructured.Unstructured
}

func (c *collector) add(o *unstructured.Unstructured) {
	if kube.KeyOf(o).GroupKind == nodeKind {
		// This is most of a node's size, and says what else runs there.
		unstructured.RemoveNestedField(o.Object, "status", "images")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.objects = append(c.objects, o)
}

func (c *collector) get(ctx context.Context, client dynamic.NamespaceableResourceInterface, e *entry) error {
	o, err := client.Namespace(e.Namespace).Get(ctx, e.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", e.Key, err)
	}
	c.add(o)
	return nil
}

func (c *collector) list(ctx context.Context, client dynamic.NamespaceableResourceInterface, wanted []*entry, namespaces []string) error {
	uids := sets.New[types.UID]()
	for _, e := range wanted {
		uids.Insert(e.uid)
	}
	for _, namespace := range namespaces {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.Namespace(namespace).List(ctx, options)
		})
		// With a copy of each item, the rest of its page need not be kept.
		err := pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			if o, ok := item.(*unstructured.Unstructured); ok && uids.Has(o.GetUID()) {
				c.add(o)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("listing %s: %w", wanted[0].resource.GroupResource(), err)
		}
	}
	return nil
}
