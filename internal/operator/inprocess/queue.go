package inprocess

import (
	"cmp"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// queue is a controller's work queue. A worker gets an item only when the
// scheduler starts it; delays and rate limits are the controller's own.
type queue struct {
	process *Process
	handoff chan item
	down    chan struct{}
	shut    func()

	mu        sync.Mutex
	name      string
	limiter   workqueue.TypedRateLimiter[reconcile.Request]
	waiting   map[reconcile.Request]*item
	running   map[reconcile.Request]time.Time
	idle      int // workers waiting in Get
	looks     int // times that the scheduler has looked
	lastStart time.Time
}

var _ priorityqueue.PriorityQueue[reconcile.Request] = &queue{}

type item struct {
	request  reconcile.Request
	priority int
	// due is when it may start, and delay how long it was put off for.
	due   time.Time
	delay time.Duration
	// seen is the look that first found the item due. It orders items by age
	// without depending on which goroutine added which first.
	seen int
}

func (p *Process) newQueue() *queue {
	q := &queue{
		process: p, handoff: make(chan item), down: make(chan struct{}),
		waiting: map[reconcile.Request]*item{}, running: map[reconcile.Request]time.Time{},
	}
	q.shut = sync.OnceFunc(func() { close(q.down) })
	p.locked(func() { p.queues = append(p.queues, q) })
	return q
}

func (q *queue) open(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
	q.locked(func() { q.name, q.limiter = name, limiter })
	return q
}

func (q *queue) locked(f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f()
}

// ready returns the items that a worker could start on, in no order, and when
// the next of the others falls due.
func (q *queue) ready() (ready []item, next time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.idle == 0 || len(q.waiting) == 0 {
		return nil, next
	}
	q.looks++
	now := time.Now()
	for request, it := range q.waiting {
		if it.due.After(now) {
			if next.IsZero() || it.due.Before(next) {
				next = it.due
			}
		} else if _, busy := q.running[request]; !busy {
			it.seen = cmp.Or(it.seen, q.looks)
			ready = append(ready, *it)
		}
	}
	return ready, next
}

func byAge(a, b item) int {
	return cmp.Or(cmp.Compare(a.seen, b.seen), cmp.Compare(a.request.Namespace, b.request.Namespace), cmp.Compare(a.request.Name, b.request.Name))
}

func (q *queue) start(it item) {
	q.locked(func() {
		delete(q.waiting, it.request)
		q.lastStart = time.Now()
		q.running[it.request] = q.lastStart
	})
	select {
	case q.handoff <- it:
	case <-q.down:
	}
}

func (q *queue) starts() (starts []time.Time) {
	q.locked(func() {
		for _, start := range q.running {
			starts = append(starts, start)
		}
	})
	return starts
}

func (q *queue) AddWithOpts(o priorityqueue.AddOpts, requests ...reconcile.Request) {
	priority := 0
	if o.Priority != nil {
		priority = *o.Priority
	}
	for _, request := range requests {
		after := max(o.After, 0)
		if o.RateLimited {
			if limit := q.limiter.When(request); after == 0 || limit < after {
				after = limit
			}
		}
		due := time.Now().Add(after)
		q.locked(func() {
			it := q.waiting[request]
			if it == nil {
				q.waiting[request] = &item{request: request, priority: priority, due: due, delay: after}
				return
			}
			it.priority = max(it.priority, priority)
			if due.Before(it.due) {
				it.due, it.delay = due, after
			}
		})
	}
	q.process.Wake()
}

func (q *queue) GetWithPriority() (request reconcile.Request, priority int, shutdown bool) {
	q.locked(func() { q.idle++ })
	defer q.locked(func() { q.idle-- })
	q.process.Wake()
	select {
	case it := <-q.handoff:
		return it.request, it.priority, false
	case <-q.down:
		return request, 0, true
	}
}

func (q *queue) Get() (reconcile.Request, bool) {
	request, _, shutdown := q.GetWithPriority()
	return request, shutdown
}

func (q *queue) Add(r reconcile.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, r) }

func (q *queue) AddAfter(r reconcile.Request, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, r)
}

func (q *queue) AddRateLimited(r reconcile.Request) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, r)
}

func (q *queue) Done(r reconcile.Request)            { q.locked(func() { delete(q.running, r) }) }
func (q *queue) Forget(r reconcile.Request)          { q.limiter.Forget(r) }
func (q *queue) NumRequeues(r reconcile.Request) int { return q.limiter.NumRequeues(r) }
func (q *queue) ShutDown()                           { q.shut() }
func (q *queue) ShutDownWithDrain()                  { q.shut() }

func (q *queue) ShuttingDown() bool {
	select {
	case <-q.down:
		return true
	default:
		return false
	}
}

func (q *queue) Len() (n int) {
	q.locked(func() {
		for _, it := range q.waiting {
			if !it.due.After(time.Now()) {
				n++
			}
		}
	})
	return n
}
