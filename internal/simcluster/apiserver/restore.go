package apiserver

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
)

// Restore stores an object from another cluster, as restoring etcd would: with
// its UID, times, owners and status, and past admission and validation.
func (s *Server) Restore(ctx context.Context, stored *unstructured.Unstructured) error {
	t := s.types.Load().ForObject(stored)
	if t == nil {
		return fmt.Errorf("the cluster has no kind %s in %s", stored.GetKind(), stored.GetAPIVersion())
	}
	o, err := t.Adopt(stored.DeepCopy())
	if err != nil {
		return err
	}
	written, o, err := t.RoundTrip(o, nil, func(o kube.Object) { s.setDefaults(t, o) })
	if err != nil {
		return err
	}
	c := s.newCall(ctx, kube.Create, t, o.GetNamespace(), o.GetName())
	if s.store.Swap(c.Request, nil, &store.Entry{Key: c.Key, Written: written, Object: o}) == 0 {
		return c.alreadyExists()
	}
	s.reconfigure(c.Key)
	return nil
}

// Discard removes an object at once, past admission and finalizers.
func (s *Server) Discard(ctx context.Context, key kube.Key) {
	if entry := s.store.Get(key); entry != nil {
		s.store.Swap(kube.Request{Actor: kube.ActorOf(ctx), Verb: kube.Delete, Key: key}, entry, nil)
	}
}
