package runner

import (
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// An operator at rest still has timers: it renews a lease every two seconds, and each work
// queue updates its metrics twice a second. Timer by timer, a day would take minutes.
//
// So once a command has done nothing new for a while, its clock moves in strides, and the
// timers that fall within one fire together at its end. That is what a process sees that
// is paused for a moment. A stride is a share of the time since the last news, so no timer
// is later than that share of its own length.
const (
	// exactFor is how long after any news each timer fires on time.
	exactFor = 10 * time.Second
	// A stride is one part in so many of the time since the news: coarse while only waiting
	// to see that no more comes, and fine while watching for when it does.
	coarse, fine = 1, 10
	// burstsWatched is how often a timer that writes is watched in full. From then on its
	// writes are routine, and strides grow with the whole wait.
	burstsWatched = 3
	// An operator that repeats heavyRoutine different requests does much work at each stride. It
	// is watched in coarse strides up to heavyStride, which makes a third as many in a day.
	heavyRoutine = 25
	heavyStride  = time.Hour
	// complaintsThatAreNews is how many errors in the log count, after each progress. One
	// may be of a timeout that a stride ran out, and the next attempt is then left its time.
	complaintsThatAreNews = 3
)

// news follows the history, to tell when the operator last did something that was not
// routine. Routine is whatever it has done before since the last progress, as in a poll.
type news struct {
	at         time.Time
	requests   map[history.Request]bool
	complaints int
	backlog    backlog
}

func (n *news) progress(now time.Time) {
	n.at, n.complaints = now, 0
	clear(n.requests)
}

func (n *news) read(fact history.Fact, now time.Time) {
	switch fact := fact.(type) {
	case history.Request:
		n.backlog.note(fact, now)
		if n.requests[fact] {
			return
		}
		if n.requests == nil {
			n.requests = map[history.Request]bool{}
		}
		n.at, n.requests[fact] = now, true
	case history.Complaint:
		n.complaints++
		if n.complaints <= complaintsThatAreNews {
			n.at = now
		}
	}
}

// stride returns how far the clock may move in one go, past a command's timers. It is zero
// while anything is awaited.
func (s *scheduler) stride() time.Duration {
	since := s.env.clock.Now().Sub(s.meter.news.at)
	if since < exactFor || s.awaited() {
		return 0
	}
	switch {
	case !s.meter.watching:
		return since / coarse
	case s.meter.bursts >= burstsWatched:
		return s.env.clock.Now().Sub(s.meter.stepBegan) / coarse
	case len(s.meter.news.requests) >= heavyRoutine:
		return max(since/fine, min(since/coarse, heavyStride))
	}
	return since / fine
}

// awaited is true while a process starts or stops, or a request has yet to be sent or answered.
func (s *scheduler) awaited() bool {
	requestsUnderWay := s.wire.Answering() || s.errandsUnderWay.Load() > 0 || !s.backlogEnd().IsZero()
	return requestsUnderWay || !s.supervisor.steady() || s.meter.lease.underWay(s.env.clock.Now())
}

// backlogEnd is a time to stop at, so that a stride can begin before a poll's next round does.
func (s *scheduler) backlogEnd() time.Time {
	if s.env.commands == nil {
		return time.Time{}
	}
	return s.meter.news.backlog.end(s.env.clock.Now())
}

// finishStride lets a command do what the timers began that fired as the last stride ended.
// One that spins is given only so many moves.
func (s *scheduler) finishStride() {
	if s.env.commands == nil {
		return
	}
	left := spinningAfter * s.meter.round()
	s.RunUntil(exactFor, func() bool {
		moves, _ := s.moves()
		left--
		return len(moves) == 0 || left < 0
	})
}
