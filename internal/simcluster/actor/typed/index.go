package typed

import (
	"maps"
	"slices"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Index files the stored objects of one type under topics, so that an actor
// need not list them all. It is safe for concurrent use, also in Observe.
type Index[T kube.Object] struct {
	topics func(T) []string

	mu    sync.Mutex
	filed map[string]map[kube.Key]T
}

// NewIndex returns an empty index that files an object under topics(object).
func NewIndex[T kube.Object](topics func(T) []string) *Index[T] {
	return &Index[T]{topics: topics, filed: map[string]map[kube.Key]T{}}
}

// Observe must be given every write.
func (x *Index[T]) Observe(w kube.Write) {
	before, hadBefore := w.Before.(T)
	after, hasAfter := w.After.(T)
	if !hadBefore && !hasAfter {
		return
	}
	key := kube.KeyOf(w.Object())
	x.mu.Lock()
	defer x.mu.Unlock()
	var current []string
	if hasAfter {
		current = x.topics(after)
	}
	for _, topic := range current {
		if x.filed[topic] == nil {
			x.filed[topic] = map[kube.Key]T{}
		}
		x.filed[topic][key] = after
	}
	if !hadBefore {
		return
	}
	for _, topic := range x.topics(before) {
		if slices.Contains(current, topic) {
			continue
		}
		delete(x.filed[topic], key)
		if len(x.filed[topic]) == 0 {
			delete(x.filed, topic)
		}
	}
}

// Count tells how many objects are filed under a topic.
func (x *Index[T]) Count(topic string) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.filed[topic])
}

// Keys returns the keys filed under a topic, sorted.
func (x *Index[T]) Keys(topic string) []kube.Key {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.keys(topic)
}

// Get returns the objects filed under a topic, sorted by key.
func (x *Index[T]) Get(topic string) []T {
	x.mu.Lock()
	defer x.mu.Unlock()
	var objects []T
	for _, key := range x.keys(topic) {
		objects = append(objects, x.filed[topic][key])
	}
	return objects
}

func (x *Index[T]) keys(topic string) []kube.Key {
	if len(x.filed[topic]) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(x.filed[topic]), kube.Key.Compare)
}
