package store

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

var podKind = schema.GroupKind{Kind: "Pod"}

func put(s *Store, namespace, name string, owner types.UID) kube.Request {
	request := kube.Request{Key: kube.Key{GroupKind: podKind, Namespace: namespace, Name: name}}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name, OwnerReferences: []metav1.OwnerReference{{UID: owner}},
	}}
	s.Swap(request, s.Get(request.Key), &Entry{Key: request.Key, Written: pod, Object: pod})
	return request
}

func expect(t *testing.T, what string, got []kube.Object, want ...string) {
	t.Helper()
	var names []string
	for _, o := range got {
		names = append(names, o.GetName())
	}
	if !slices.Equal(names, want) {
		t.Errorf("%s: got %q, want %q", what, names, want)
	}
}

func TestIndexesFollowWrites(t *testing.T) {
	s := New(func(kube.Write) {})
	put(s, "ab", "c", "one")
	put(s, "a", "b", "one")
	a := put(s, "a", "a", "one")
	expect(t, "dependents", s.Dependents("one"), "a", "b", "c")
	expect(t, "namespace", s.InNamespace("a"), "a", "b")

	put(s, "a", "b", "two")
	s.Swap(a, s.Get(a.Key), nil)
	expect(t, "dependents left", s.Dependents("one"), "c")
	expect(t, "dependents gained", s.Dependents("two"), "b")
}

func TestSwapRefusesAStaleEntry(t *testing.T) {
	s := New(func(kube.Write) {})
	request := put(s, "a", "a", "one")
	stale := s.Get(request.Key)
	put(s, "a", "a", "two")
	if s.Swap(request, stale, nil) != 0 || s.Swap(request, nil, stale) != 0 || s.ResourceVersion() != 2 {
		t.Error("a swap went through against an entry that the store no longer holds")
	}
}

func TestLogIsBounded(t *testing.T) {
	s := New(func(kube.Write) {})
	for range 2*logLength + 1 {
		put(s, "a", "a", "one")
	}
	if _, err := s.Watch(podKind, logLength-1); !errors.Is(err, errExpired) {
		t.Errorf("watch from before the log: got %v", err)
	}
	w, err := s.Watch(podKind, logLength)
	if err != nil {
		t.Fatal(err)
	}
	if changes := w.Next(t.Context()); len(changes) != logLength+1 || changes[0].ResourceVersion != logLength+1 {
		t.Errorf("watch from the start of the log: got %d changes from resource version %d", len(changes), changes[0].ResourceVersion)
	}
}
