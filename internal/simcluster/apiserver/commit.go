package apiserver

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
)

// errRaced means that the object changed while a write was on its way.
var errRaced = errors.New("another write came first")

// retry runs attempt until it loses no race.
func retry[T any](c *call, attempt func(*store.Entry) (T, error)) (result T, err error) {
	// A webhook that writes the object under review would win every race.
	const attempts = 100
	for range attempts {
		if result, err = attempt(c.server.store.Get(c.Key)); !errors.Is(err, errRaced) {
			return result, err
		}
	}
	return result, c.modified()
}

func (c *call) modified() error {
	return c.conflict("the object has been modified; please apply your changes to the latest version and try again")
}

// commit stores o in place of old, which is nil on a create, unless that would
// change nothing. It returns what a read would now give.
func (c *call) commit(old *store.Entry, o kube.Object) (kube.Object, error) {
	storage := c.typ.Storage
	o, err := c.convert(o, storage)
	if err != nil {
		return nil, err
	}
	var settled kube.Object
	if old != nil && old.Written == old.Object && old.Object.GetObjectKind().GroupVersionKind() == storage.GVK() {
		settled = old.Object
		if c.Subresource == "binding" {
			settled = o // A node's name brings no defaults with it.
		}
	}
	written, o, err := storage.RoundTrip(o, settled, func(o kube.Object) { c.server.setDefaults(storage, o) })
	if err != nil {
		return nil, err
	}
	switch {
	case c.server.store.Get(c.Key) != old:
		return nil, errRaced
	case old != nil && resource.Unchanged(written, old.Written):
		return c.convert(old.Object, c.typ)
	case c.dryRun:
		return c.convert(o, c.typ)
	}
	if checkSize(o) != nil {
		// A real server would sooner forget who owns what than refuse the write.
		o.SetManagedFields(nil)
		written.SetManagedFields(nil)
		if err := checkSize(o); err != nil {
			return nil, err
		}
	}
	if c.server.store.Swap(c.Request, old, &store.Entry{Key: c.Key, Written: written, Object: o}) == 0 {
		return nil, errRaced
	}
	c.server.reconfigure(c.Key)
	return c.convert(o, c.typ)
}

// drop removes an object from the store. It returns the object as it last was,
// at the resource version of its removal.
func (c *call) drop(old *store.Entry) (kube.Object, error) {
	last, err := c.convert(old.Object, c.typ)
	if err != nil || c.dryRun {
		return last, err
	}
	resourceVersion := c.server.store.Swap(c.Request, old, nil)
	if resourceVersion == 0 {
		return nil, errRaced
	}
	c.server.reconfigure(c.Key)
	return resource.WithVersion(last, strconv.FormatUint(resourceVersion, 10)), c.releaseDefinition(c.typ)
}

// The default limits of etcd, and of the API server's client for it.
const (
	etcdRequestLimit = 3 << 19
	etcdSendLimit    = 2 << 20
)

func checkSize(o kube.Object) error {
	switch size := resource.Exceeds(o, etcdRequestLimit); {
	case size > etcdSendLimit:
		return fmt.Errorf("rpc error: code = ResourceExhausted desc = trying to send message larger than max (%d vs. %d)", size, etcdSendLimit)
	case size > 0:
		return errors.New("etcdserver: request is too large")
	}
	return nil
}
