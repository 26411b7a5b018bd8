package bubble_test

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/run/bubble"
)

func TestTimeIsVirtualAndLeaksAreHarmless(t *testing.T) {
	var slept time.Duration
	err := bubble.Run(t.Context(), time.Minute, func(*bubble.Bubble) {
		go func() { select {} }()
		start := time.Now()
		time.Sleep(1000 * time.Hour)
		slept = time.Since(start)
	})
	if err != nil || slept != 1000*time.Hour {
		t.Errorf("slept %v, %v", slept, err)
	}
}

// This also guards the use that the remoteCall makes of the runtime.
func TestAStallOnAMutexIsResolved(t *testing.T) {
	const workers = 20
	var finished int
	err := bubble.Run(t.Context(), time.Minute, func(b *bubble.Bubble) {
		var mu sync.Mutex
		gate := make(chan struct{})
		b.OnStall(func() bool { gate <- struct{}{}; return true })
		for range workers {
			go func() {
				mu.Lock()
				defer mu.Unlock()
				<-gate
				finished++
			}()
		}
		b.Wait()
		// The last worker has no rival, so it is merely blocked.
		close(gate)
		b.Wait()
		time.Sleep(time.Hour)
	})
	if err != nil || finished != workers {
		t.Errorf("%d finished, %v", finished, err)
	}
}

func TestHangsAreExplained(t *testing.T) {
	outside := make(chan struct{})
	var over atomic.Bool
	defer over.Store(true)
	for want, hang := range map[string]func(){
		"waits for a mutex": func() {
			var mu sync.Mutex
			for range 2 {
				go func() { mu.Lock(); defer mu.Unlock(); time.Sleep(time.Second) }()
			}
		},
		"outside the simulation": func() { <-outside },
		"computes without pause": func() {
			for !over.Load() {
				continue
			}
		},
	} {
		err := bubble.Run(t.Context(), 300*time.Millisecond, func(b *bubble.Bubble) {
			go hang()
			b.Wait()
		})
		got, ok := errors.AsType[*bubble.Hang](err)
		if !ok || !strings.Contains(got.Reason, want) || !strings.Contains(got.Stack, "TestHangsAreExplained") {
			t.Errorf("want %q and the culprit's stack, got %v", want, err)
		}
	}
}

func TestCancellingInterrupts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := bubble.Run(ctx, time.Minute, func(b *bubble.Bubble) {
		for cancel(); !b.Interrupted(); {
			b.Wait()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicIsAnError(t *testing.T) {
	err := bubble.Run(t.Context(), time.Minute, func(*bubble.Bubble) { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}

// The runtime takes a goroutine out of its bubble while it helps the collector.
func TestAHolderThatCollectsGarbageIsNoStall(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	for range 10 {
		err := bubble.Run(t.Context(), time.Minute, func(b *bubble.Bubble) {
			b.OnStall(func() bool { t.Error("a stall was seen"); return false })
			var mu sync.Mutex
			mu.Lock()
			go func() { mu.Lock(); defer mu.Unlock() }()
			go func() {
				defer mu.Unlock()
				var kept [][]*int
				for i := range 20_000 {
					kept = append(kept[max(len(kept)-500, 0):], slices.Repeat([]*int{&i}, 200))
				}
			}()
			b.Wait()
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
