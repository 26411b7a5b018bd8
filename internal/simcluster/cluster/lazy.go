package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/endpoints"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/namespace"
)

// A publisher is a controller that is idle until a client reads what it writes.
type publisher struct {
	*actor.Actor
	controller *endpoints.Controller
}

func newPublisher(name string, c *endpoints.Controller) publisher {
	return publisher{actor.New(name, c), c}
}

// beforeRead writes what a real cluster would have had all along. The key has no
// name if the read is of a whole collection.
func (c *Cluster) beforeRead(key kube.Key) {
	ctx := context.Background()
	if p, ok := c.publishers[key.GroupKind]; ok {
		p.Add(p.controller.Start(kube.WithActor(ctx, p.Name()))...)
		c.signal()
	} else if key == typed.ConfigMaps.Key(key.Namespace, kube.RootCA) {
		namespace.PublishRootCA(kube.WithActor(ctx, "root-ca-certificate-publisher"), c.API, key.Namespace)
	}
}

// Publish does what beforeRead would, for whatever a reader may be looking for.
func (c *Cluster) Publish(matches func(kube.Key) bool) {
	for _, ns := range typed.Namespaces.List(c.API, "") {
		if key := typed.ConfigMaps.Key(ns.Name, kube.RootCA); matches(key) {
			c.beforeRead(key)
		}
	}
	for _, kind := range []schema.GroupKind{endpoints.Kind.GroupKind(), endpoints.SliceKind.GroupKind()} {
		if key := (kube.Key{GroupKind: kind}); matches(key) {
			c.beforeRead(key)
		}
	}
}
