package store

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Watcher receives the changes to one kind, in order. Its queue has no bound,
// so a slow reader never holds up a write.
type Watcher struct {
	store *Store
	table *table
	woken chan struct{}

	// Guarded by the store's lock.
	pending []kube.Write
	ended   bool
}

// Watch follows a kind from just after a resource version. It fails with errExpired if
// the log no longer reaches back that far.
func (s *Store) Watch(kind schema.GroupKind, resourceVersion uint64) (*Watcher, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.table(kind)
	missed, err := t.since(resourceVersion)
	if err != nil {
		return nil, err
	}
	w := &Watcher{store: s, table: t, woken: make(chan struct{}, 1), pending: slices.Clone(missed)}
	t.watchers = append(t.watchers, w)
	return w, nil
}

// Next waits for changes. It returns none once ctx or the watch has ended.
func (w *Watcher) Next(ctx context.Context) []kube.Write {
	for ctx.Err() == nil {
		w.store.mu.Lock()
		changes, ended := w.pending, w.ended
		w.pending = nil
		w.store.mu.Unlock()
		if len(changes) > 0 || ended {
			return changes
		}
		select {
		case <-w.woken:
		case <-ctx.Done():
		}
	}
	return nil
}

// Stop releases the watcher.
func (w *Watcher) Stop() {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.table.watchers = slices.DeleteFunc(w.table.watchers, func(other *Watcher) bool { return other == w })
}

func (w *Watcher) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}
