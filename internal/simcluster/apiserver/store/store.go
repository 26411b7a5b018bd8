// Package store is the simulated etcd and watch cache: objects by key, one
// resource version counter, and for each kind a log that feeds watches and paged lists.
package store

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Entry is one state of one object. Neither it nor its objects ever change.
type Entry struct {
	Key kube.Key
	// Written is the object as etcd would hold it.
	Written kube.Object
	// Object is what a read gives. It differs from Written where reading fills
	// a default, as it does once defaults have changed.
	Object kube.Object
}

// Store holds every object of a cluster. It is safe for concurrent use.
type Store struct {
	wrote func(kube.Write)

	mu              sync.Mutex
	resourceVersion uint64
	tables          map[schema.GroupKind]*table
	dependents      map[types.UID]map[kube.Key]struct{}
}

// New returns an empty store that calls wrote, under its lock, for each change.
func New(wrote func(kube.Write)) *Store {
	return &Store{
		wrote:      wrote,
		tables:     map[schema.GroupKind]*table{},
		dependents: map[types.UID]map[kube.Key]struct{}{},
	}
}

func (s *Store) table(kind schema.GroupKind) *table {
	t := s.tables[kind]
	if t == nil {
		t = &table{}
		s.tables[kind] = t
	}
	return t
}

// ResourceVersion returns that of the latest change.
func (s *Store) ResourceVersion() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.resourceVersion
}

// Get returns nil if there is no such object.
func (s *Store) Get(key kube.Key) *Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.table(key.GroupKind).get(key)
}

// List returns the objects of a kind by key, and the resource version at which that
// was so. An empty namespace means all.
func (s *Store) List(kind schema.GroupKind, namespace string) ([]kube.Object, uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return objects(s.table(kind).in(namespace)), s.resourceVersion
}

// ListAt is List as of an earlier resource version. It fails with errExpired if the
// log no longer reaches back that far.
func (s *Store) ListAt(kind schema.GroupKind, namespace string, resourceVersion uint64) ([]kube.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.table(kind)
	changes, err := t.since(resourceVersion)
	if err != nil {
		return nil, err
	}
	then := table{entries: slices.Clone(t.in(namespace))}
	for _, c := range slices.Backward(changes) {
		if c.Before == nil {
			then.remove(c.Key)
		} else {
			then.put(&Entry{Key: c.Key, Object: c.Before})
		}
	}
	return objects(then.in(namespace)), nil
}

// InNamespace returns every object in a namespace, by key.
func (s *Store) InNamespace(namespace string) []kube.Object {
	if namespace == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []*Entry
	for _, t := range s.tables {
		found = append(found, t.in(namespace)...)
	}
	slices.SortFunc(found, func(a, b *Entry) int { return a.Key.Compare(b.Key) })
	return objects(found)
}

// Dependents returns the objects with an owner reference to uid, by key.
func (s *Store) Dependents(uid types.UID) []kube.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []kube.Object
	for _, key := range slices.SortedFunc(maps.Keys(s.dependents[uid]), kube.Key.Compare) {
		found = append(found, s.table(key.GroupKind).get(key).Object)
	}
	return found
}

// Swap replaces the entry old by next, whose objects it stamps with the resource version
// that it returns. A nil old creates and a nil next removes. It returns zero, and
// changes nothing, if old is no longer what the store holds.
func (s *Store) Swap(request kube.Request, old, next *Entry) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := request.Key
	t := s.table(key.GroupKind)
	if t.get(key) != old {
		return 0
	}
	s.resourceVersion++
	write := kube.Write{Request: request, ResourceVersion: s.resourceVersion}
	if old != nil {
		write.Before = old.Object
		s.disown(key, old.Object)
	}
	if next == nil {
		t.remove(key)
	} else {
		version := strconv.FormatUint(s.resourceVersion, 10)
		next.Written.SetResourceVersion(version)
		next.Object.SetResourceVersion(version)
		write.After = next.Object
		t.put(next)
		s.own(key, next.Object)
	}
	t.record(write)
	s.wrote(write)
	return s.resourceVersion
}

// Reread models a restart of the part of a server that holds a kind. From now
// on each object reads as read(Written), which must copy to make changes. Open
// watches end, and no earlier resource version can be resumed from.
func (s *Store) Reread(kind schema.GroupKind, read func(written kube.Object) kube.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.table(kind)
	for i, e := range t.entries {
		t.entries[i] = &Entry{Key: e.Key, Written: e.Written, Object: read(e.Written)}
	}
	// Without a new resource version, a watcher that was up to date could resume and
	// never learn that its objects read differently.
	s.resourceVersion++
	t.restart(s.resourceVersion)
}

func (s *Store) own(key kube.Key, o kube.Object) {
	for _, ref := range o.GetOwnerReferences() {
		if s.dependents[ref.UID] == nil {
			s.dependents[ref.UID] = map[kube.Key]struct{}{}
		}
		s.dependents[ref.UID][key] = struct{}{}
	}
}

func (s *Store) disown(key kube.Key, o kube.Object) {
	for _, ref := range o.GetOwnerReferences() {
		delete(s.dependents[ref.UID], key)
		if len(s.dependents[ref.UID]) == 0 {
			delete(s.dependents, ref.UID)
		}
	}
}

func objects(entries []*Entry) []kube.Object {
	out := make([]kube.Object, len(entries))
	for i, e := range entries {
		out[i] = e.Object
	}
	return out
}
