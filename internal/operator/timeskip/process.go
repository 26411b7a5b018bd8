package timeskip

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// resolution is that of epoll_pwait's timeout, which Go rounds down.
const resolution = time.Millisecond

// Process is a program whose clock is its group's.
type Process struct {
	group  *Group
	tracee *tracee
	ended  chan struct{}
	// onClock is false for a process that is only waited for.
	onClock bool

	// The rest is guarded by the group's mutex.

	// seen is the last look, which holds until the process is stirred.
	seen    sight
	stirred bool
	// woken is when it was last made to look at its timers. It has worked out its timeout
	// then or later, so its next timer is not before woken plus that timeout.
	woken time.Time
	// lost is set if its clock can no longer be set: it has ended, or become another program.
	lost bool
	// used is its processor time when that was last counted.
	used time.Duration
}

// Attach puts a process on the group's clock. It must be stopped at its exec, so that it
// never sees another time.
func (g *Group) Attach(pid int) (*Process, error) { return g.attach(pid, true) }

// Await leaves a process its own clock, in whatever language it is. The group's stands still
// while it works.
func (g *Group) Await(pid int) (*Process, error) { return g.attach(pid, false) }

func (g *Group) attach(pid int, onClock bool) (*Process, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	tracee, err := trace(pid)
	if err == nil && onClock {
		if err = tracee.takeClock(g.now); err != nil {
			tracee.close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the kernel does not allow it: %w", err)
	}
	p := &Process{group: g, tracee: tracee, ended: make(chan struct{}), onClock: onClock, stirred: true, woken: g.now}
	g.processes = append(g.processes, p)
	return p, nil
}

// Ended is closed once the process has been seen to end, or is detached.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Terminate sends SIGTERM to the process and its group. It is awake when this returns.
func (p *Process) Terminate() {
	p.whileAttached(func() {
		p.tracee.terminate()
		p.stirred = true
	})
}

// Stir says that something has been done that may have woken the process, such as a change
// to a file that it watches.
func (p *Process) Stir() { p.whileAttached(func() { p.stirred = true }) }

// Detach leaves the process's clock where it is, for good.
func (p *Process) Detach() { p.whileAttached(p.detach) }

func (p *Process) whileAttached(f func()) {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	if slices.Contains(p.group.processes, p) {
		f()
	}
}

func (p *Process) detach() {
	p.group.processes = slices.DeleteFunc(slices.Clone(p.group.processes), func(other *Process) bool { return other == p })
	p.tracee.close()
	close(p.ended)
}

// nextTimer is within a millisecond or two after the process's next timer, or earlier. It is
// zero if there is none.
func (p *Process) nextTimer() time.Time {
	if p.seen.poller == 0 {
		return time.Time{}
	}
	return p.woken.Add(p.seen.timeout + resolution)
}

func (p *Process) timerIsDue() bool { return p.seen.poller != 0 && !p.nextTimer().After(p.group.now) }

// observe looks at the process if it may have changed, and wakes it if a timer is due.
//
// The signal must find the poller in its system call, after the clock was set. Sent
// sooner, it could pass a poller by that had just worked out its timeout from the old time.
func (p *Process) observe() activity {
	if p.stirred {
		p.seen = p.tracee.look()
	}
	switch {
	case p.seen.activity == ended:
		p.detach()
		return ended
	case p.seen.activity != asleep:
		return p.seen.activity
	case p.lost:
		p.group.failure = cmp.Or(p.group.failure, errors.New("it started another program in its own place"))
	case p.timerIsDue():
		p.tracee.interrupt(p.seen.poller)
		p.woken, p.stirred = p.group.now, true
		return computing
	case p.stirred && p.tracee.hasChildren():
		p.seen.activity = waitingOnTheWall
		return waitingOnTheWall
	}
	p.stirred = false
	return asleep
}
