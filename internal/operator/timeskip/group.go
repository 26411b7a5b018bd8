package timeskip

import (
	"cmp"
	"sync"
	"time"
)

// Group is the processes of one run, and the connections between them and its bubble. It
// is made and used inside that bubble.
type Group struct {
	mu        sync.Mutex
	now       time.Time
	processes []*Process
	ports     []port
	buffer    []byte
	// waited is the real time spent since Overtime last counted it, waiting for processes
	// that were themselves waiting on the wall clock.
	waited  time.Duration
	failure error
}

// NewGroup returns a group whose clock stands at the bubble's time.
func NewGroup() *Group {
	const largestRead = 65 << 10 // It holds any Ethernet frame.
	return &Group{now: time.Now(), buffer: make([]byte, largestRead)}
}

// CatchUp sets the processes' clocks to the bubble's time. Asleep then wakes those that
// have a timer due.
func (g *Group) CatchUp() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now = time.Now()
	for _, p := range g.processes {
		if !p.onClock {
			continue
		}
		p.lost = p.tracee.set(g.now) != nil
		p.stirred = p.stirred || p.lost || p.timerIsDue()
	}
}

// Asleep tells whether every process is, with no timer due.
func (g *Group) Asleep() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := true
	for _, p := range g.processes {
		all = p.observe() == asleep && all
	}
	return all
}

// NextTimer returns when to wake the processes next, which is zero if they have no timer.
// They must be asleep.
func (g *Group) NextTimer() (next time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.processes {
		at := p.nextTimer()
		if at.IsZero() {
			continue
		}
		if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return next
}

// Overtime returns how long the processes have been at work since the last call: the
// processor time that they used, and the real time for which they waited on the wall clock.
// The machine's load adds nothing to the first.
func (g *Group) Overtime() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	overtime := g.waited
	g.waited = 0
	for _, p := range g.processes {
		used := max(p.tracee.used(), p.used)
		overtime += used - p.used
		p.used = used
	}
	return overtime
}

// Fail records that a process cannot be kept on this clock, which ends the run.
func (g *Group) Fail(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failure = cmp.Or(g.failure, err)
}

// Failure returns the first error that Fail was given.
func (g *Group) Failure() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failure
}

// Close detaches the processes, and closes every connection.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.processes {
		p.detach()
	}
	for _, p := range g.ports {
		p.shut()
	}
	g.ports = nil
}
