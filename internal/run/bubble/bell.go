package bubble

import (
	"iter"
	"sync"
	"testing"
	"testing/synctest"
)

// bell lets the watchdog run a function inside the bubble.
//
// A goroutine that a channel, timer or condition variable could wake from
// outside does not count as blocked, and would keep synctest.Wait from ever
// returning. A suspended coroutine counts as blocked, yet anyone may resume it.
type bell struct {
	mu     sync.Mutex
	resume func() (bool, bool)
	stop   func()
}

// newBell must be called inside the bubble.
func newBell(f func() bool) *bell {
	b := &bell{}
	b.resume, b.stop = iter.Pull(func(yield func(bool) bool) {
		for result := false; yield(result); {
			result = f()
		}
	})
	b.resume()
	return b
}

// ring calls the bell's function from outside the bubble.
func (b *bell) ring() (result bool) {
	if b == nil || !b.mu.TryLock() {
		return false
	}
	defer b.mu.Unlock()
	// The runtime counts the coroutine as running only if whoever resumes it is
	// in some bubble too. That second bubble must not look deadlocked meanwhile,
	// so one of its goroutines waits on a channel from outside.
	rung := make(chan struct{})
	synctest.Test(&testing.T{}, func(*testing.T) {
		go func() {
			defer close(rung)
			result, _ = b.resume()
		}()
		<-rung
	})
	return result
}

// remove ends the coroutine, from inside the bubble.
func (b *bell) remove() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}
