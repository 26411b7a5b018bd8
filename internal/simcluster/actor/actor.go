// Package actor gives each built-in part of a cluster a work queue that moves
// only when it is stepped, so that the caller decides who acts next and how
// far each part lags.
package actor

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// The back-off of client-go's default controller rate limiter.
const (
	firstRetry = 5 * time.Millisecond
	lastRetry  = 1000 * time.Second
)

// Controller is what an actor does.
type Controller interface {
	// Observe returns the items that a write gives work to. It runs under the
	// store's lock, possibly during a Sync, and must not call the API server.
	Observe(kube.Write) []kube.Key
	// Sync works on one item, and returns how soon to do so again if nothing
	// happens meanwhile; zero means never. An error is retried with back-off.
	Sync(ctx context.Context, key kube.Key) (time.Duration, error)
}

// Actor is a Controller with its queue and one worker. It is safe for
// concurrent use.
type Actor struct {
	name       string
	controller Controller

	mu       sync.Mutex
	ready    []kube.Key
	queued   map[kube.Key]bool
	delayed  delays
	delayOf  map[kube.Key]*delay
	backOff  map[kube.Key]time.Duration
	sequence uint64
	busy     bool
}

// New returns an idle actor whose writes carry name.
func New(name string, c Controller) *Actor {
	return &Actor{
		name:       name,
		controller: c,
		queued:     map[kube.Key]bool{},
		delayOf:    map[kube.Key]*delay{},
		backOff:    map[kube.Key]time.Duration{},
	}
}

// Name is the Actor of its writes.
func (a *Actor) Name() string { return a.name }

// Observe queues whatever work a write gives the controller.
func (a *Actor) Observe(w kube.Write) {
	if keys := a.controller.Observe(w); len(keys) > 0 {
		a.Add(keys...)
	}
}

// Add queues the items that are not queued yet.
func (a *Actor) Add(keys ...kube.Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Promoting first keeps the order independent of when Ready was called.
	a.promote()
	for _, key := range keys {
		a.push(key)
	}
}

// Idle tells whether it has no work, now or later.
func (a *Actor) Idle() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.ready)+len(a.delayed) == 0
}

// Ready tells how many items the actor could work on now: none during a Step.
func (a *Actor) Ready() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.busy {
		return 0
	}
	a.promote()
	return len(a.ready)
}

// NextAt tells when the earliest delayed item falls due. Items that are due
// already count as Ready instead.
func (a *Actor) NextAt() (time.Time, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.promote()
	if len(a.delayed) == 0 {
		return time.Time{}, false
	}
	return a.delayed[0].at, true
}

// Step syncs the i-th ready item, where 0 is the oldest, or does nothing if
// there is no such item. It may block in a webhook.
func (a *Actor) Step(ctx context.Context, i int) {
	key, ok := a.take(i)
	if !ok {
		return
	}
	after, err := a.controller.Sync(kube.WithActor(ctx, a.name), key)

	a.mu.Lock()
	defer a.mu.Unlock()
	a.busy = false
	if err == nil {
		delete(a.backOff, key)
	} else {
		wait := min(max(2*a.backOff[key], firstRetry), lastRetry)
		a.backOff[key] = wait
		if after <= 0 || wait < after {
			after = wait
		}
	}
	if after > 0 && !a.queued[key] {
		a.sequence++
		d := &delay{key: key, at: time.Now().Add(after), sequence: a.sequence}
		a.delayOf[key] = d
		heap.Push(&a.delayed, d)
	}
}

func (a *Actor) take(i int) (kube.Key, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.promote()
	if a.busy || i < 0 || i >= len(a.ready) {
		return kube.Key{}, false
	}
	key := a.ready[i]
	if i == 0 {
		a.ready = a.ready[1:]
	} else {
		a.ready = slices.Delete(a.ready, i, i+1)
	}
	delete(a.queued, key)
	a.busy = true
	return key, true
}

// push drops the item's delay, since its next Sync asks afresh. No stale timer
// is left to keep a settled cluster from looking idle.
func (a *Actor) push(key kube.Key) {
	if d, ok := a.delayOf[key]; ok {
		heap.Remove(&a.delayed, d.index)
		delete(a.delayOf, key)
	}
	if !a.queued[key] {
		a.queued[key] = true
		a.ready = append(a.ready, key)
	}
}

func (a *Actor) promote() {
	for len(a.delayed) > 0 && !a.delayed[0].at.After(time.Now()) {
		a.push(a.delayed[0].key)
	}
}
