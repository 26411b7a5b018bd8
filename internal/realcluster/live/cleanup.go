package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// removalLimit is how long cleaning up may take.
const removalLimit = 3 * time.Minute

// ledger has the cluster-wide objects that a run has written to, oldest first.
type ledger struct {
	mu      sync.Mutex
	entries []entry
}

type entry struct {
	resource schema.GroupVersionResource
	key      kube.Key
	// before is nil for an object that the run made.
	before *unstructured.Unstructured
}

// note comes before a write, so that nothing is forgotten if its answer is lost.
func (l *ledger) note(ctx context.Context, c *Cluster, call call, key kube.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if key.Namespace != "" || key.Name == "" || slices.ContainsFunc(l.entries, func(e entry) bool { return e.key == key }) {
		return
	}
	before, err := c.seen.Resource(call.GroupVersionResource).Get(ctx, key.Name, metav1.GetOptions{})
	if err == nil || apierrors.IsNotFound(err) {
		l.entries = append(l.entries, entry{call.GroupVersionResource, key, before})
	}
}

// generated notes an object whose name the cluster chose.
func (l *ledger) generated(call call, key kube.Key, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key.Name = name
	if key.Namespace == "" {
		l.entries = append(l.entries, entry{resource: call.GroupVersionResource, key: key})
	}
}

func (l *ledger) made(key kube.Key) bool {
	return slices.ContainsFunc(l.newestFirst(), func(e entry) bool { return e.key == key && e.before == nil })
}

func (l *ledger) newestFirst(of ...schema.GroupResource) (entries []entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range slices.Backward(l.entries) {
		if len(of) == 0 || slices.Contains(of, e.resource.GroupResource()) {
			entries = append(entries, e)
		}
	}
	return entries
}

// removal is the cleaning up after a run, which an interrupt does not cut short.
// Only a guest reports its failures, since any other cluster is about to go.
type removal struct {
	*Cluster
	ctx      context.Context
	failures []error
}

func (c *Cluster) cleanUp(do func(*removal)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), removalLimit)
	defer cancel()
	r := &removal{Cluster: c, ctx: ctx}
	do(r)
	if len(r.failures) > 0 && c.site.Guest != nil {
		fmt.Fprintf(c.site.Progress, "could not clean up on %s; look for objects called *%s*:\n%v\n", c.site.Name, c.view.prefix, errors.Join(r.failures...))
	}
}

func (r *removal) check(what string, err error) {
	if err != nil && !apierrors.IsNotFound(err) {
		r.failures = append(r.failures, fmt.Errorf("  %s: %w", what, err))
	}
}

// removeWebhooks ends the calls to this process.
func (c *Cluster) removeWebhooks() {
	c.cleanUp(func(r *removal) {
		r.silenceOperator()
		r.removeOwnWebhook()
	})
}

func (c *Cluster) remove() {
	c.cleanUp(func(r *removal) {
		r.silenceOperator()
		for _, e := range c.ledger.newestFirst(namespaces) {
			r.undo(e)
		}
		r.empty()
		for _, e := range c.ledger.newestFirst() {
			// The garbage collector takes half a minute to learn of a kind, so a
			// cluster of rollcheck's own keeps those for the next run.
			if resource := e.resource.GroupResource(); !renamed(resource) && (resource != definitions || c.site.Guest != nil) {
				r.undo(e)
			}
		}
		r.removeOwnWebhook()
	})
}

func (r *removal) removeOwnWebhook() {
	name := r.view.ownWebhook()
	r.check(name, r.raw.Resource(mutating.WithVersion("v1")).Delete(r.ctx, name, metav1.DeleteOptions{}))
}

// silenceOperator lets objects be changed though the operator has ended.
func (r *removal) silenceOperator() {
	for _, e := range r.ledger.newestFirst(mutating, validating) {
		r.undo(e)
	}
	for _, e := range r.ledger.newestFirst(definitions) {
		if e.before != nil && r.site.Guest != nil {
			r.undo(e)
			continue
		}
		_, err := r.raw.Resource(e.resource).Patch(r.ctx, e.key.Name, types.MergePatchType, []byte(`{"spec":{"conversion":null}}`), metav1.PatchOptions{})
		r.check(e.key.String(), err)
	}
}

// empty takes away the finalizers in the run's namespaces, which nobody else will.
// A guest stays until the namespaces are gone.
func (r *removal) empty() {
	r.check("namespaces", wait.PollUntilContextCancel(r.ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		for _, f := range r.feeds.started() {
			if f.namespace != "" {
				r.release(r.seen.Resource(f.WithVersion(f.version)).Namespace(f.namespace), f.GroupResource)
			}
		}
		left, err := r.seen.Resource(namespaces.WithVersion("v1")).List(ctx, metav1.ListOptions{})
		return err != nil || len(left.Items) == 0 || r.site.Guest == nil, err
	}))
}

// release ignores errors, since all that counts is whether the namespaces go.
func (r *removal) release(objects dynamic.ResourceInterface, resource schema.GroupResource) {
	if resource == pods && r.site.SimulatedNodes {
		_ = objects.DeleteCollection(r.ctx, *metav1.NewDeleteOptions(0), metav1.ListOptions{})
	}
	list, err := objects.List(r.ctx, metav1.ListOptions{})
	for i := 0; err == nil && i < len(list.Items); i++ {
		r.dropFinalizers(objects, &list.Items[i])
	}
}

func (r *removal) dropFinalizers(objects dynamic.ResourceInterface, o *unstructured.Unstructured) {
	if len(o.GetFinalizers()) > 0 {
		_, _ = objects.Patch(r.ctx, o.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	}
}

// undo deletes what the run made, and puts back what it changed.
func (r *removal) undo(e entry) {
	if e.before == nil {
		objects := r.seen.Resource(e.resource)
		r.check(e.key.String(), objects.Delete(r.ctx, e.key.Name, metav1.DeleteOptions{}))
		if o, err := objects.Get(r.ctx, e.key.Name, metav1.GetOptions{}); err == nil && e.resource.GroupResource() != definitions {
			r.dropFinalizers(objects, o)
		}
		return
	}
	objects := r.raw.Resource(e.resource)
	r.check(e.key.String(), retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		o := e.before.DeepCopy()
		now, err := objects.Get(r.ctx, e.key.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			o.SetResourceVersion("")
			_, err = objects.Create(r.ctx, o, metav1.CreateOptions{})
		} else if err == nil {
			o.SetResourceVersion(now.GetResourceVersion())
			o.SetUID(now.GetUID())
			_, err = objects.Update(r.ctx, o, metav1.UpdateOptions{})
		}
		return err
	}))
}
