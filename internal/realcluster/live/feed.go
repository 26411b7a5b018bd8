package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// These resources are followed from the start, since Kubernetes itself writes
// them. Any other is followed from the first write to it.
var (
	clusterWide = []schema.GroupVersionResource{
		namespaces.WithVersion("v1"), nodes.WithVersion("v1"), volumes.WithVersion("v1"), storagev1.SchemeGroupVersion.WithResource("storageclasses"),
	}
	builtIn = []schema.GroupVersionResource{
		pods.WithVersion("v1"), corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"),
		corev1.SchemeGroupVersion.WithResource("serviceaccounts"), corev1.SchemeGroupVersion.WithResource("configmaps"),
		corev1.SchemeGroupVersion.WithResource("secrets"), batchv1.SchemeGroupVersion.WithResource("jobs"),
		appsv1.SchemeGroupVersion.WithResource("replicasets"), appsv1.SchemeGroupVersion.WithResource("controllerrevisions"),
	}
)

// scope is a resource in one namespace, or else one or all of a cluster-wide one.
type scope struct {
	schema.GroupResource
	namespace, name string
}

// feeds has a feed for each scope.
type feeds struct {
	running sync.WaitGroup
	mu      sync.Mutex
	all     map[scope]func() (*feed, error)
}

func (fs *feeds) followAll(c *Cluster, namespace string, resources []schema.GroupVersionResource) error {
	var group errgroup.Group
	for _, r := range resources {
		group.Go(func() error {
			_, err := fs.of(c, r, kube.Key{Namespace: namespace})
			return err
		})
	}
	return group.Wait()
}

// of returns the feed that will show writes to an object.
func (fs *feeds) of(c *Cluster, r schema.GroupVersionResource, key kube.Key) (*feed, error) {
	s := scope{GroupResource: r.GroupResource(), namespace: key.Namespace}
	if key.Namespace == "" && !slices.Contains(clusterWide, r) {
		s.name = key.Name
	}
	fs.mu.Lock()
	if fs.all == nil {
		fs.all = map[scope]func() (*feed, error){}
	}
	if fs.all[s] == nil {
		fs.all[s] = sync.OnceValues(func() (*feed, error) {
			f := &feed{cluster: c, scope: s, version: r.Version, last: map[string]kube.Object{}, changed: make(chan struct{})}
			if err := f.list(); err != nil {
				fs.mu.Lock()
				defer fs.mu.Unlock()
				delete(fs.all, s)
				return nil, fmt.Errorf("listing %s: %w", s.GroupResource, err)
			}
			fs.running.Go(f.follow)
			return f, nil
		})
	}
	start := fs.all[s]
	fs.mu.Unlock()
	return start()
}

func (fs *feeds) started() (started []*feed) {
	fs.mu.Lock()
	all := slices.Collect(maps.Values(fs.all))
	fs.mu.Unlock()
	for _, start := range all {
		if f, err := start(); err == nil {
			started = append(started, f)
		}
	}
	return started
}

// feed turns a watch into writes.
type feed struct {
	cluster *Cluster
	scope
	version string

	mu sync.Mutex
	// last has each object by name, as of resource version.
	last            map[string]kube.Object
	resourceVersion uint64
	attempts        []*attempt
	claims          []*claim
	// changed is closed, and replaced, as the feed moves on.
	changed chan struct{}
}

func (f *feed) options() (o metav1.ListOptions) {
	if f.name != "" {
		o.FieldSelector = "metadata.name=" + f.name
	}
	return o
}

func (f *feed) follow() {
	for ctx := f.cluster.ctx; ctx.Err() == nil; {
		if f.watch(ctx) {
			continue
		}
		// The API server is being replaced, or the resource's definition was.
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
			if apierrors.IsNotFound(f.list()) {
				f.rediscover()
			}
		}
	}
}

// watch tells whether the next watch can go on from where this one ended.
func (f *feed) watch(ctx context.Context) (whole bool) {
	options := f.options()
	options.ResourceVersion = strconv.FormatUint(f.resourceVersion, 10)
	watcher, err := f.cluster.seen.Resource(f.WithVersion(f.version)).Namespace(f.namespace).Watch(ctx, options)
	if err != nil {
		return false
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		o, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return false
		}
		whole = true
		if resourceVersion := revisionOf(o); event.Type == watch.Deleted {
			f.take(o.GetName(), nil, resourceVersion)
		} else {
			f.take(o.GetName(), o, resourceVersion)
		}
		f.reach(revisionOf(o))
	}
	return whole
}

// list takes whatever differs from what is known.
func (f *feed) list() error {
	list, err := f.cluster.seen.Resource(f.WithVersion(f.version)).Namespace(f.namespace).List(f.cluster.ctx, f.options())
	if err == nil {
		resourceVersion, _ := strconv.ParseUint(list.GetResourceVersion(), 10, 64)
		f.takeAll(list.Items, resourceVersion)
	}
	return err
}

func (f *feed) takeAll(objects []unstructured.Unstructured, resourceVersion uint64) {
	gone := maps.Clone(f.last)
	for _, o := range objects {
		if old := gone[o.GetName()]; old != nil && old.GetUID() != o.GetUID() {
			f.take(o.GetName(), nil, revisionOf(&o)-1)
		}
		delete(gone, o.GetName())
		f.take(o.GetName(), &o, revisionOf(&o))
	}
	for name := range gone {
		f.take(name, nil, resourceVersion)
	}
	f.reach(resourceVersion)
}

// rediscover follows a resource to another version, or sees that it is gone.
func (f *feed) rediscover() {
	f.cluster.mapper.Reset()
	if r, err := f.cluster.mapper.ResourceFor(f.WithVersion("")); err == nil {
		f.version = r.Version
	} else if f.cluster.options.Record.Get(definitionKey(f.GroupResource)) == nil {
		f.takeAll(nil, f.resourceVersion)
	}
}

func (f *feed) reach(resourceVersion uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.resourceVersion = max(f.resourceVersion, resourceVersion)
	close(f.changed)
	f.changed = make(chan struct{})
}

// take records that an object, or nothing, is stored under a name.
func (f *feed) take(name string, content *unstructured.Unstructured, resourceVersion uint64) {
	var after kube.Object
	if content != nil {
		var err error
		if after, err = stored(content); err != nil {
			f.cluster.options.Record.Unmodelled(itself, err.Error())
			return
		}
	}
	f.awaitAttempts(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, missed := range f.missed(name, resourceVersion) {
		f.record(name, missed.object, missed.resourceVersion)
	}
	f.record(name, after, resourceVersion)
}

func (f *feed) record(name string, after kube.Object, resourceVersion uint64) {
	w := kube.Write{ResourceVersion: resourceVersion, Before: f.last[name], After: after}
	f.last[name] = after
	if after == nil {
		delete(f.last, name)
	}
	// An object that only reads differently, by a new default, was not written.
	if w.Object() == nil || w.Before != nil && after != nil && revisionOf(w.Before) == resourceVersion {
		return
	}
	request, claimed := f.claimant(w)
	if !claimed {
		if isHeartbeat(w) {
			return
		}
		request = f.cluster.guess(w)
	}
	w.Request, w.Key = request, kube.KeyOf(w.Object())
	f.cluster.observe(w)
}

func revisionOf(o metav1.Object) uint64 {
	resourceVersion, _ := strconv.ParseUint(o.GetResourceVersion(), 10, 64)
	return resourceVersion
}
