package clock

import (
	"fmt"
	"time"

	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
)

const (
	// A command that is at work is looked at again after a wait that grows between these.
	firstLook, latestLook = 100 * time.Microsecond, 2 * time.Millisecond

	// Work takes no time, unless it lasts for longWork without a rest. Then the clock moves
	// by as much, since the command may be watching it.
	longWork = 250 * time.Millisecond
	// A command that works for endlessWork is taken never to rest.
	endlessWork = 20 * time.Second
)

// Skipping returns the clock of a bubble and of the commands in a group, for use inside
// the bubble. Time passes only while both are idle, and then skips to the next timer of either.
func Skipping(b *bubble.Bubble, group *timeskip.Group) Clock {
	return &skipping{bubble: b, group: group, unblock: func() bool { return false }}
}

type skipping struct {
	bubble  *bubble.Bubble
	group   *timeskip.Group
	unblock func() bool
}

func (*skipping) Now() time.Time      { return time.Now() }
func (s *skipping) IdleHere()         { s.bubble.Wait() }
func (s *skipping) Interrupted() bool { return s.bubble.Interrupted() || s.group.Failure() != nil }

func (s *skipping) OnStall(unblock func() bool) {
	s.unblock = unblock
	s.bubble.OnStall(unblock)
}

func (s *skipping) Sleep(d time.Duration) {
	time.Sleep(d)
	s.group.CatchUp()
}

func (s *skipping) SleepUntil(deadline time.Time, stride time.Duration, woken <-chan struct{}) {
	s.Idle()
	d := time.Until(deadline)
	if timer := s.group.NextTimer(); !timer.IsZero() {
		d = min(d, max(time.Until(timer), stride))
	}
	sleep(d, woken)
	s.group.CatchUp()
}

func (s *skipping) Idle() { s.IdleUnless(func() bool { return false }) }

func (s *skipping) IdleUnless(urgent func() bool) {
	s.bubble.Wait()
	if !s.group.Stirred() {
		return
	}
	var work stretch
	for patience := time.Duration(0); !s.Interrupted(); s.bubble.Wait() {
		switch {
		case urgent():
			s.group.Overtime()
			return
		case s.group.Exchange(patience):
			patience = firstLook
		case !s.group.Asleep():
			patience = min(max(patience+patience/2, firstLook), latestLook)
		case s.group.Exchange(0):
			// It sent this just before it fell asleep.
			patience = 0
		default:
			// Seeing a process end gives the bubble work.
			s.bubble.Wait()
			if !s.group.Stirred() {
				s.group.Overtime()
				return
			}
		}
		s.chargeFor(&work)
	}
}

// stretch is the work that commands have done without a rest.
type stretch struct{ total, uncharged time.Duration }

// chargeFor lets time pass for long work.
func (s *skipping) chargeFor(work *stretch) {
	overtime := s.group.Overtime()
	work.total += overtime
	work.uncharged += overtime
	if work.total >= endlessWork {
		s.group.Fail(fmt.Errorf("it did not rest for %v: it spins, a process that it started runs on, or a command under pods sleeps in a loop", endlessWork))
	}
	// It may be spinning until it has an answer, and no time is to pass before it has.
	if work.uncharged >= longWork && !s.unblock() {
		s.Sleep(work.uncharged)
		work.uncharged = 0
	}
}
