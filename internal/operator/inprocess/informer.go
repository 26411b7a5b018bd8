package inprocess

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"
)

type informerFactory = func(cache.ListerWatcher, runtime.Object, time.Duration, cache.Indexers) cache.SharedIndexInformer

// informer is a real informer whose lists come in a chosen order, not in Go's
// map order, and which resyncs only when told to: a periodic resync would hide
// a lost event.
type informer struct {
	cache.SharedIndexInformer
	process *Process

	mu       sync.Mutex
	handlers []handler
}

type handler struct {
	cache.ResourceEventHandler
	registration cache.ResourceEventHandlerRegistration
}

func (p *Process) newInformer(inner informerFactory) informerFactory {
	if inner == nil {
		inner = cache.NewSharedIndexInformer
	}
	return func(lw cache.ListerWatcher, example runtime.Object, _ time.Duration, indexers cache.Indexers) cache.SharedIndexInformer {
		i := &informer{SharedIndexInformer: inner(lw, example, 0, indexers), process: p}
		p.locked(func() { p.informers = append(p.informers, i) })
		return i
	}
}

// Resync shows every cached object to its handlers again, as an update.
func (p *Process) Resync() {
	var informers []*informer
	p.locked(func() { informers = slices.Clone(p.informers) })
	for _, i := range informers {
		i.mu.Lock()
		for _, h := range i.handlers {
			go func() {
				defer utilruntime.HandleCrashWithLogger(p.logger())
				for _, o := range i.GetIndexer().List() {
					h.OnUpdate(o, o)
				}
			}()
		}
		i.mu.Unlock()
	}
}

func (i *informer) AddEventHandler(h cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(h, cache.HandlerOptions{})
}

func (i *informer) AddEventHandlerWithResyncPeriod(h cache.ResourceEventHandler, _ time.Duration) (cache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(h)
}

func (i *informer) AddEventHandlerWithOptions(h cache.ResourceEventHandler, o cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	o.ResyncPeriod, o.Logger = nil, new(i.process.logger())
	registration, err := i.SharedIndexInformer.AddEventHandlerWithOptions(h, o)
	if err != nil {
		return nil, err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.handlers = append(i.handlers, handler{h, registration})
	return registration, nil
}

func (i *informer) RemoveEventHandler(registration cache.ResourceEventHandlerRegistration) error {
	i.mu.Lock()
	i.handlers = slices.DeleteFunc(i.handlers, func(h handler) bool { return h.registration == registration })
	i.mu.Unlock()
	return i.SharedIndexInformer.RemoveEventHandler(registration)
}

func (i *informer) GetIndexer() cache.Indexer {
	return orderedIndexer{i.SharedIndexInformer.GetIndexer(), i.process}
}

type orderedIndexer struct {
	cache.Indexer
	process *Process
}

func (x orderedIndexer) List() []any { return x.ordered(x.Indexer.List()) }

func (x orderedIndexer) ByIndex(index, value string) ([]any, error) {
	objects, err := x.Indexer.ByIndex(index, value)
	return x.ordered(objects), err
}

func (x orderedIndexer) ordered(objects []any) []any {
	slices.SortFunc(objects, func(a, b any) int {
		first, _ := cache.ObjectToName(a)
		second, _ := cache.ObjectToName(b)
		return cmp.Or(cmp.Compare(first.Namespace, second.Namespace), cmp.Compare(first.Name, second.Name))
	})
	if order := x.process.listOrder.Load(); order != 0 {
		shuffler := rand.New(rand.NewPCG(order, uint64(len(objects))))
		shuffler.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	}
	return objects
}
