// Package bubble runs a function on virtual time, in a testing/synctest bubble,
// under a watchdog that turns every hang into an error.
package bubble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// one admits a single bubble with an operator in it at a time: random sources, panic handlers and
// operators' globals belong to the whole process.
var one sync.Mutex

// bubbles counts those that were admitted.
var bubbles int

// Bubble is the handle that the function inside has on its watchdog.
type Bubble struct {
	// label is the profiler label that its goroutines inherit.
	label       string
	progress    atomic.Uint64
	interrupted atomic.Bool
	id          atomic.Pointer[string]
	onStall     atomic.Pointer[remoteCall]
}

// Run calls f in a new bubble, and returns when f has and the goroutines it
// left are blocked. The error is a *Hang if f made no progress for patience,
// and ctx's if that ended. The bubble is then abandoned, and may still be using
// whatever f could reach.
func Run(ctx context.Context, patience time.Duration, f func(*Bubble)) error {
	one.Lock()
	defer one.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	showLabels()
	bubbles++
	b := &Bubble{label: fmt.Sprint("rollcheck-bubble-", bubbles)}
	return b.watch(ctx, patience, b.start(ctx, f))
}

// RunUnwatched is Run for a bubble that has none of an operator's code in it, and so needs
// no watchdog and may run beside others. It returns only when f has.
func RunUnwatched(ctx context.Context, f func(*Bubble)) error {
	b := &Bubble{}
	defer context.AfterFunc(ctx, func() { b.interrupted.Store(true) })()
	return cmp.Or(<-b.start(ctx, f), ctx.Err())
}

// start runs f in the bubble, and then sends how that ended.
func (b *Bubble) start(ctx context.Context, f func(*Bubble)) <-chan error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("rollcheck itself deadlocked; please report this")
		pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("run", b.label)))
		// synctest panics if goroutines are left over. They are the operator's
		// leak, and say nothing about the run.
		defer func() { _ = recover(); done <- err }()
		synctest.Test(&testing.T{}, func(*testing.T) {
			defer func() {
				err = nil
				if p := recover(); p != nil {
					err = fmt.Errorf("rollcheck itself panicked; please report this: %v\n%s", p, debug.Stack())
				}
				b.onStall.Swap(nil).remove()
			}()
			b.id.Store(new(currentBubble()))
			f(b)
		})
	}()
	return done
}

// Wait returns once every other goroutine in the bubble is blocked.
func (b *Bubble) Wait() {
	b.progress.Add(1)
	synctest.Wait()
}

// Interrupted tells the function to return, as nobody waits for it any more.
func (b *Bubble) Interrupted() bool { return b.interrupted.Load() }

// OnStall sets what to do when Wait cannot return, because every goroutine is
// blocked but some are blocked on a mutex. unblock runs inside the bubble, and
// tells whether it let any goroutine go on. A stall is as still as a Wait, so
// what unblock does there is as deterministic.
func (b *Bubble) OnStall(unblock func() bool) { b.onStall.Swap(newRemoteCall(unblock)).remove() }
