package actor

import (
	"maps"
	"slices"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Waiters holds items that are stuck until some object is written, where the
// real component would poll. The zero value is ready for concurrent use.
//
// A Sync calls Wait before it reads the object, so that no write is missed.
type Waiters struct {
	mu      sync.Mutex
	waiting map[kube.Key]map[kube.Key]bool
	awaited map[kube.Key][]kube.Key
}

// Wait has the next Wake(object) return item.
func (w *Waiters) Wait(item, object kube.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting, w.awaited = map[kube.Key]map[kube.Key]bool{}, map[kube.Key][]kube.Key{}
	}
	if w.waiting[object] == nil {
		w.waiting[object] = map[kube.Key]bool{}
	}
	w.waiting[object][item] = true
	w.awaited[item] = append(w.awaited[item], object)
}

// Cancel ends all of an item's waits.
func (w *Waiters) Cancel(item kube.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, object := range w.awaited[item] {
		delete(w.waiting[object], item)
		if len(w.waiting[object]) == 0 {
			delete(w.waiting, object)
		}
	}
	delete(w.awaited, item)
}

// Wake ends the waits for an object, and returns their items, sorted.
func (w *Waiters) Wake(object kube.Key) []kube.Key {
	w.mu.Lock()
	defer w.mu.Unlock()
	items, ok := w.waiting[object]
	if !ok {
		return nil
	}
	delete(w.waiting, object)
	return slices.SortedFunc(maps.Keys(items), kube.Key.Compare)
}
