package runner

import (
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// settling is the one place that decides a step is over, and records how it ended.
type settling struct {
	env       *environment
	settler   settler
	scheduler *scheduler
	// clean tells whether nothing that the scenario did stands in the way.
	clean func() bool
	// abandoned is set once a real cluster has failed to do its part, or there are too
	// many pods. Nothing that follows can be judged.
	abandoned bool
}

// settler runs the scheduler until nothing substantial has been written for a while.
// How long that must be depends on how much the clock can know.
type settler interface {
	wait() ending
}

// ending is how a wait for quiet ended.
type ending int

const (
	quiet ending = iota
	// churn means that the writes never stop.
	churn
	// clusterStuck means that a real cluster did not finish its own work.
	clusterStuck
)

func (s *settling) settle() history.Settled {
	meter := s.scheduler.meter
	meter.restartQuiet()
	end := s.settler.wait()
	if end == churn && s.outwaitWatches() {
		end = s.settler.wait()
	}
	settled := history.Settled{Quiet: end != churn, Clean: s.clean()}
	s.abandoned = s.abandoned || end == clusterStuck || meter.outgrown()
	if !s.abandoned {
		s.env.record.Record(settled)
	}
	return settled
}

// outwaitWatches lets late or broken watches catch up, and then has the count of writes begin anew. A
// correct operator may write without pause until it hears some news: that an object is gone, say,
// whose parts the garbage collector keeps deleting. It is false if no watch is behind.
func (s *settling) outwaitWatches() bool {
	delay, meter := s.scheduler.wire.Behind(longestReflectorBackOff), s.scheduler.meter
	if delay == 0 {
		return false
	}
	s.scheduler.RunUntil(delay, meter.tooLarge)
	meter.tally = tally{}
	meter.restartQuiet()
	return true
}

const (
	// heldQuietPeriod is short, so that a held watch does not by itself run out
	// the time that operators give their caches to catch up.
	heldQuietPeriod = 30 * time.Second
	// longestReconcile is how long a settle waits for one reconcile to return.
	longestReconcile = 6 * time.Hour
)

// exactSettler is for a clock that skips idle time. It can afford to wait out every
// back-off, and so need not guess.
type exactSettler struct {
	scheduler      *scheduler
	quiet, horizon time.Duration
}

func newExactSettler(s *scheduler, config Config) settler {
	return exactSettler{s, s.env.mode.quiet, max(s.env.mode.horizon, config.Quiet)}
}

func (e exactSettler) wait() ending {
	s := e.scheduler
	// A requeue that comes round for ever, and writes each time, is waited for only once.
	var requeue time.Time
	until := func() time.Time { return latest(e.quietAt(), requeue) }
	for {
		if s.loop(until, s.meter.churning) {
			return churn
		}
		lastProgress := s.meter.lastProgress
		s.finishStride()
		// A reconcile that has slept through it all may yet do something.
		recently := s.env.clock.Now().Add(-turn)
		if !s.RunUntil(longestReconcile, func() bool { return !s.supervisor.reconcilingSince(recently) }) {
			s.env.doubt("a reconcile did not return within %v of virtual time", longestReconcile)
			return quiet
		}
		if due := s.supervisor.lastRequeue(e.quiet, DefaultWatch); requeue.IsZero() && !due.IsZero() && !s.wire.Holding() {
			requeue = due.Add(e.quiet)
			continue
		}
		if s.meter.lastProgress.Equal(lastProgress) {
			return quiet
		}
	}
}

// quietAt is when the cluster will have settled, if nothing more is written.
func (e exactSettler) quietAt() time.Time {
	s := e.scheduler
	if s.wire.Holding() {
		return s.meter.lastProgress.Add(heldQuietPeriod + s.wire.LongestDelay())
	}
	still := latest(s.meter.rhythm.lastUnrested().Add(e.quiet), s.meter.lastProgress.Add(shortestLull))
	return latest(still.Add(s.wire.LongestDelay()), s.meter.stepBegan.Add(e.horizon))
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
