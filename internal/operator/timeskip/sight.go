package timeskip

import (
	"slices"
	"time"
)

// activity is what a process is doing.
type activity int

const (
	// asleep means that nothing will happen until it is sent something, or its clock is set.
	asleep activity = iota
	computing
	// waitingOnTheWall means that it waits for something on real time, such as a child.
	waitingOnTheWall
	ended
)

// sight is what one look at a process shows.
type sight struct {
	activity activity
	// poller is the thread that waits for the next timer, for timeout. It is zero if there
	// is no timer.
	poller  int
	timeout time.Duration
}

// wait is what one thread is blocked in.
type wait struct {
	kind waitKind
	// thread and timeout are set for polling. A negative timeout means for ever.
	thread  int
	timeout time.Duration
}

type waitKind int

const (
	notWaiting waitKind = iota
	// polling is epoll_pwait, where Go waits for the network and its timers.
	polling
	// parked and parkedForAWhile are a futex, without and with a timeout.
	parked
	parkedForAWhile
	// napping is nanosleep.
	napping
	// inAnotherCall is any other system call that may last, such as a read of a terminal.
	inAnotherCall
)

// interpret says what a Go process is doing whose threads are all blocked.
//
// One thread, the runtime's monitor, always waits with a timeout, and does none of the
// program's work. It naps while any goroutine runs, and parks for a while once none does.
// A second thread with a timeout is the program's own, and is about to go on.
func interpret(waits []wait) (seen sight) {
	count := map[waitKind]int{}
	for _, w := range waits {
		count[w.kind]++
		if w.kind != polling || w.timeout < 0 {
			continue
		}
		if w.timeout == 0 {
			return sight{activity: computing}
		}
		if seen.poller == 0 || w.timeout < seen.timeout {
			seen.poller, seen.timeout = w.thread, w.timeout
		}
	}
	// A goroutine in a system call keeps others from running until the monitor steps in.
	monitorHasWork := count[inAnotherCall] > 0 && count[napping] > 0
	if count[parkedForAWhile]+count[napping] > 1 || monitorHasWork {
		return sight{activity: waitingOnTheWall}
	}
	return seen
}

// interpretForeign is interpret for a process that keeps its own clock. A wait with a timeout
// may be no more than a server's poll, so only a sleep is waited for.
func interpretForeign(waits []wait) sight {
	if slices.ContainsFunc(waits, func(w wait) bool { return w.kind == napping }) {
		return sight{activity: waitingOnTheWall}
	}
	return sight{activity: asleep}
}
