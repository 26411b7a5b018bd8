package bubble

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// A look at the goroutines stops the world, so the watchdog looks rarely until
// it has met a stall.
const (
	firstLook  = 20 * time.Millisecond
	eagerLook  = 200 * time.Microsecond
	latestLook = 250 * time.Millisecond
)

// Hang says why virtual time stood still.
type Hang struct {
	Reason string
	// Stack is that of a goroutine that is to blame.
	Stack string
}

func (h *Hang) Error() string { return "the run hung: " + h.Reason + "\n" + h.Stack }

func (b *Bubble) watch(ctx context.Context, patience time.Duration, done <-chan error) error {
	var seen uint64
	// Intervals are summed, not read from the clock, so a suspended or starved
	// process does not look hung.
	var still, stalled time.Duration
	shortest, interval := firstLook, firstLook
	for {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			b.interrupted.Store(true)
			select {
			case <-done:
			case <-time.After(latestLook):
			}
			return ctx.Err()
		case <-time.After(interval):
		}
		if now := b.progress.Load(); now != seen {
			seen, still, stalled, interval = now, 0, 0, shortest
			continue
		}
		active := b.activeGoroutines()
		switch {
		case len(active) == 0 || slices.ContainsFunc(active, func(g goroutine) bool { return !g.wantsMutex() }):
			stalled = 0
		case b.onStall.Load().call():
			shortest, interval, still, stalled = eagerLook, eagerLook, 0, 0
			continue
		default:
			stalled += interval
		}
		// A mutex may be held briefly from outside, but a stall cannot last.
		still += interval
		if still >= patience || stalled >= patience/10 {
			b.interrupted.Store(true)
			return explain(active)
		}
		interval = min(2*interval, latestLook)
	}
}

func explain(active []goroutine) *Hang {
	if len(active) == 0 {
		return &Hang{Reason: "goroutines keep waking one another, or a timer, and never come to rest"}
	}
	i := slices.IndexFunc(active, func(g goroutine) bool { return !g.wantsMutex() })
	if i < 0 {
		return &Hang{"a goroutine waits for a mutex whose holder is asleep or deadlocked. " +
			"Virtual time cannot pass meanwhile, so release the mutex before sleeping or waiting", active[0].stack}
	}
	g := active[i]
	if g.state == "running" || g.state == "runnable" {
		return &Hang{"a goroutine computes without pause. Virtual time passes only when all are blocked, " +
			"so a loop must sleep or call the API", g.stack}
	}
	return &Hang{fmt.Sprintf("a goroutine waits (%s) on something outside the simulation, such as a socket or a "+
		"channel made at start-up. Make it in Setup, or give the operator a fake", g.state), g.stack}
}

type goroutine struct{ state, stack string }

func (g goroutine) wantsMutex() bool {
	return strings.HasPrefix(g.state, "sync.Mutex.") || strings.HasPrefix(g.state, "sync.RWMutex.")
}

var header = regexp.MustCompile(`^goroutine \d+ [^\[\n]*\[([^,\]\n]+)(?:[^\n]*synctest bubble (\d+))?[^\n]*`)

// showLabels has stacks show profiler labels. The runtime takes a goroutine out of
// its bubble while it helps the garbage collector, but leaves it its labels. Were
// it missed and held a mutex, those who wait for it would look stalled.
var showLabels = sync.OnceFunc(func() {
	_ = os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",tracebacklabels=1", ","))
})

func currentBubble() string {
	stack := make([]byte, 128)
	if m := header.FindSubmatch(stack[:runtime.Stack(stack, false)]); m != nil {
		return string(m[2])
	}
	return ""
}

// activeGoroutines returns the bubble's goroutines that keep time from passing.
func (b *Bubble) activeGoroutines() (active []goroutine) {
	id := b.id.Load()
	if id == nil {
		return nil
	}
	for stack := range strings.SplitSeq(allStacks(), "\n\n") {
		m := header.FindStringSubmatch(stack)
		if m == nil {
			continue
		}
		inBubble := m[2] == *id || strings.Contains(m[0], `"`+b.label+`"`)
		if inBubble && !strings.Contains(m[1], "(durable)") {
			state, _, _ := strings.Cut(m[1], " labels:")
			active = append(active, goroutine{state, stack})
		}
	}
	return active
}

func allStacks() string {
	for size := 4096 * runtime.NumGoroutine(); ; size *= 2 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, true); n < size {
			return string(buffer[:n])
		}
	}
}
