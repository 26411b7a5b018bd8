package apiserver

import (
	"context"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

func (x *exchange) serveWatch() error {
	q, err := x.readListOptions()
	if err != nil {
		return err
	}
	if timeout := ptr.Deref(q.TimeoutSeconds, 0); timeout > 0 {
		var cancel context.CancelFunc
		x.ctx, cancel = context.WithTimeout(x.ctx, seconds(timeout))
		defer cancel()
	}
	// Once the headers are out, an error can only be an event.
	if err := x.stream(q); err != nil && x.ctx.Err() == nil {
		_ = x.send(watch.Error, wire.StatusOf(err)) // a client that has gone cannot be told
	}
	return nil
}

func (x *exchange) stream(q *query) error {
	var initial []kube.Object
	resourceVersion := q.resourceVersion
	if ptr.Deref(q.SendInitialEvents, resourceVersion == 0) {
		initial, resourceVersion = x.server.store.List(x.Key.GroupKind, x.Key.Namespace)
	} else if resourceVersion == 0 {
		resourceVersion = x.server.store.ResourceVersion()
	}
	watcher, err := x.server.store.Watch(x.Key.GroupKind, resourceVersion)

	x.sendWarnings()
	x.w.Header().Set("Content-Type", x.format.StreamType())
	x.w.WriteHeader(http.StatusOK)
	x.flush()
	if err != nil {
		return expired(resourceVersion)
	}
	defer watcher.Stop()

	for _, o := range initial {
		if err := x.sendChange(q, kube.Write{After: o}); err != nil {
			return err
		}
	}
	if ptr.Deref(q.SendInitialEvents, false) && q.AllowWatchBookmarks && x.format.View != wire.Table {
		end := x.typ.New()
		end.SetResourceVersion(strconv.FormatUint(resourceVersion, 10))
		end.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		if err := x.send(watch.Bookmark, x.view(end)); err != nil {
			return err
		}
	}
	for changes := watcher.Next(x.ctx); len(changes) > 0; changes = watcher.Next(x.ctx) {
		for _, change := range changes {
			if err := x.sendChange(q, change); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendChange reports a write as the query's client sees it: an object that
// starts or stops matching is added or deleted.
func (x *exchange) sendChange(q *query, change kube.Write) error {
	before, err := x.selected(q, change.Before)
	if err != nil {
		return err
	}
	after, err := x.selected(q, change.After)
	switch {
	case err != nil || before == nil && after == nil:
		return err
	case before == nil:
		return x.send(watch.Added, x.view(after))
	case after == nil:
		return x.send(watch.Deleted, x.view(resource.WithVersion(before, strconv.FormatUint(change.ResourceVersion, 10))))
	}
	return x.send(watch.Modified, x.view(after))
}

// send writes one whole frame.
func (x *exchange) send(event watch.EventType, o runtime.Object) error {
	frame, err := x.format.Frame(event, o)
	if err != nil {
		return err
	}
	_, err = x.w.Write(frame)
	x.flush()
	return err
}

func (x *exchange) flush() {
	if flusher, ok := x.w.(http.Flusher); ok {
		flusher.Flush()
	}
}
