package bubble

import (
	"iter"
	"sync"
	"testing"
	"testing/synctest"
)

// remoteCall lets the watchdog run a function inside the bubble.
//
// A goroutine that a channel, timer or condition variable could wake from
// outside does not count as blocked, and would keep synctest.Wait from ever
// returning. A suspended coroutine counts as blocked, yet anyone may resume it.
type remoteCall struct {
	mu     sync.Mutex
	resume func() (bool, bool)
	stop   func()
}

// newRemoteCall must be called inside the bubble.
func newRemoteCall(f func() bool) *remoteCall {
	c := &remoteCall{}
	c.resume, c.stop = iter.Pull(func(yield func(bool) bool) {
		for result := false; yield(result); {
			result = f()
		}
	})
	c.resume()
	return c
}

// call runs the function, and is called from outside the bubble.
func (c *remoteCall) call() (result bool) {
	if c == nil || !c.mu.TryLock() {
		return false
	}
	defer c.mu.Unlock()
	// The runtime counts the coroutine as running only if whoever resumes it is
	// in some bubble too. That second bubble must not look deadlocked meanwhile,
	// so one of its goroutines waits on a channel from outside.
	returned := make(chan struct{})
	synctest.Test(&testing.T{}, func(*testing.T) {
		go func() {
			defer close(returned)
			result, _ = c.resume()
		}()
		<-returned
	})
	return result
}

// remove ends the coroutine, from inside the bubble.
func (c *remoteCall) remove() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
}
