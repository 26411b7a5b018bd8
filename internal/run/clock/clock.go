// Package clock is the time that a run is on: a bubble's virtual time, that time shared
// with commands, or the wall's.
package clock

import (
	"context"
	"syscall"
	"time"

	"github.com/rollcheck/rollcheck/internal/run/bubble"
)

// Clock tells the time, and lets it pass.
type Clock interface {
	Now() time.Time
	// Sleep lets a stretch of time pass. It may return early if the run is interrupted.
	Sleep(time.Duration)
	// SleepUntil lets time pass until a deadline, or until woken has a value. It may
	// return early, so the caller looks again at whatever it waits for.
	// A command's timers end the sleep too, but not before stride has passed.
	SleepUntil(deadline time.Time, stride time.Duration, woken <-chan struct{})
	// Idle returns once the operator and the cluster have nothing left to do at this
	// instant. A clock that cannot know returns at once.
	Idle()
	// IdleUnless is Idle, but may return while a command is still at work, once urgent is true.
	IdleUnless(urgent func() bool)
	// IdleHere is Idle for this process alone. Commands hear of nothing meanwhile.
	IdleHere()
	// OnStall sets what to do if Idle cannot return, because a goroutine waits for a mutex
	// or a command does not rest. unblock tells whether it let anything go on.
	OnStall(unblock func() bool)
	// Interrupted tells the run to return, as nobody waits for it any more.
	Interrupted() bool
}

// Virtual returns the clock of a bubble, for use inside it. Time passes there only
// while every goroutine is blocked, and then at once.
func Virtual(b *bubble.Bubble) Clock { return virtual{b} }

type virtual struct{ *bubble.Bubble }

func (virtual) Now() time.Time           { return time.Now() }
func (virtual) Sleep(d time.Duration)    { time.Sleep(d) }
func (v virtual) Idle()                  { v.Wait() }
func (v virtual) IdleUnless(func() bool) { v.Wait() }
func (v virtual) IdleHere()              { v.Wait() }

func (virtual) SleepUntil(deadline time.Time, _ time.Duration, woken <-chan struct{}) {
	sleep(time.Until(deadline), woken)
}

// Wall returns the real clock, which is interrupted when ctx ends.
func Wall(ctx context.Context) Clock { return wall{ctx} }

type wall struct{ ctx context.Context }

// longestNap bounds a sleep on the wall clock, since nothing wakes the sleeper for an
// interrupt, or for a command that has stopped doing anything.
const longestNap = 100 * time.Millisecond

func (wall) Now() time.Time          { return time.Now() }
func (w wall) Sleep(d time.Duration) { sleep(d, w.ctx.Done()) }
func (wall) Idle()                   {}
func (wall) IdleUnless(func() bool)  {}
func (wall) IdleHere()               {}
func (wall) OnStall(func() bool)     {}
func (w wall) Interrupted() bool     { return w.ctx.Err() != nil }

func (wall) SleepUntil(deadline time.Time, _ time.Duration, woken <-chan struct{}) {
	sleep(min(time.Until(deadline), longestNap), woken)
}

func sleep(d time.Duration, woken <-chan struct{}) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-woken:
	case <-timer.C:
	}
}

// Real returns the time on the wall, even inside a bubble.
func Real() time.Time {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now) // It fails only for a bad address.
	return time.Unix(now.Unix())
}
