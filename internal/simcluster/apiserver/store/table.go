package store

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// logLength is how many changes to a kind can always be replayed. Up to twice
// as many are kept, so that trimming is rare.
const logLength = 4096

// errExpired means that a resource version is older than the log.
var errExpired = errors.New("the resource version is older than the log")

// table holds the objects of one kind.
type table struct {
	entries []*Entry // by namespace and name
	log     []kube.Write
	// oldest is the earliest resource version after which the log is complete.
	oldest   uint64
	watchers []*Watcher
}

func (t *table) find(key kube.Key) (int, bool) {
	return slices.BinarySearchFunc(t.entries, key, func(e *Entry, key kube.Key) int {
		if e.Key.Namespace != key.Namespace {
			return cmp.Compare(e.Key.Namespace, key.Namespace)
		}
		return cmp.Compare(e.Key.Name, key.Name)
	})
}

func (t *table) get(key kube.Key) *Entry {
	if i, ok := t.find(key); ok {
		return t.entries[i]
	}
	return nil
}

func (t *table) put(e *Entry) {
	if i, ok := t.find(e.Key); ok {
		t.entries[i] = e
	} else {
		t.entries = slices.Insert(t.entries, i, e)
	}
}

func (t *table) remove(key kube.Key) {
	if i, ok := t.find(key); ok {
		t.entries = slices.Delete(t.entries, i, i+1)
	}
}

// in returns the entries of a namespace, or all for "", without copying.
func (t *table) in(namespace string) []*Entry {
	if namespace == "" {
		return t.entries
	}
	start, _ := t.find(kube.Key{Namespace: namespace})
	rest := t.entries[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Key.Namespace != namespace })]
}

func (t *table) record(w kube.Write) {
	if len(t.log) == 2*logLength {
		t.oldest = t.log[logLength-1].ResourceVersion
		t.log = slices.Delete(t.log, 0, logLength)
	}
	t.log = append(t.log, w)
	for _, watcher := range t.watchers {
		watcher.pending = append(watcher.pending, w)
		watcher.wake()
	}
}

// since returns the changes after a resource version, without copying.
func (t *table) since(resourceVersion uint64) ([]kube.Write, error) {
	if resourceVersion < t.oldest {
		return nil, errExpired
	}
	return t.log[sort.Search(len(t.log), func(i int) bool { return t.log[i].ResourceVersion > resourceVersion }):], nil
}

func (t *table) restart(resourceVersion uint64) {
	for _, watcher := range t.watchers {
		watcher.ended = true
		watcher.wake()
	}
	t.log, t.oldest, t.watchers = nil, resourceVersion, nil
}
