package inprocess

import (
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// Work is what one controller could start on now.
type Work struct {
	queue *queue
	items []item
}

// Work returns the controllers that have a free worker and something to do, in
// the order that Setup made them, and when the next delayed item falls due.
func (p *Process) Work() (work []Work, next time.Time) {
	for _, q := range p.allQueues() {
		items, due := q.ready()
		if len(items) > 0 {
			work = append(work, Work{q, items})
		}
		if !due.IsZero() && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	return work, next
}

// Len is the number of requests to choose from.
func (w Work) Len() int { return len(w.items) }

// LastStart is when the controller last began a reconcile.
func (w Work) LastStart() (at time.Time) {
	w.queue.locked(func() { at = w.queue.lastStart })
	return at
}

// Start begins the reconcile of the ith oldest request. Until the next, cache
// lists come sorted if listOrder is zero, and otherwise shuffled by it.
func (w Work) Start(i int, listOrder uint64) {
	// Most work that is offered is not taken up, so it is sorted only now.
	slices.SortFunc(w.items, byAge)
	p := w.queue.process
	p.listOrder.Store(listOrder)
	p.Record.Record(history.Reconcile{Actor: p.Actor, Controller: w.queue.name, Request: w.items[i].request.String()})
	w.queue.start(w.items[i])
}

// Reconciling returns when each reconcile that has not returned began.
func (p *Process) Reconciling() (starts []time.Time) {
	for _, q := range p.allQueues() {
		starts = append(starts, q.starts()...)
	}
	return starts
}

// LastRequeue returns when the last request falls due that was put off for a time within
// some bounds. It is zero if there is none.
func (p *Process) LastRequeue(least, most time.Duration) (last time.Time) {
	for _, q := range p.allQueues() {
		q.locked(func() {
			for _, it := range q.waiting {
				if it.delay >= least && it.delay <= most && it.due.After(last) {
					last = it.due
				}
			}
		})
	}
	return last
}

// Syncing tells whether a controller is still waiting for its caches.
func (p *Process) Syncing() bool {
	return slices.ContainsFunc(p.allQueues(), func(q *queue) (workerless bool) {
		q.locked(func() { workerless = q.idle+len(q.running) == 0 })
		return workerless
	})
}

func (p *Process) allQueues() (queues []*queue) {
	p.locked(func() { queues = slices.Clip(p.queues) })
	return queues
}
