package runner

import (
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// settling is the one place that decides a step is over, and records how it ended.
type settling struct {
	env     *environment
	settler settler
	meter   *meter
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
	s.meter.restartQuiet()
	end := s.settler.wait()
	settled := history.Settled{Quiet: end != churn, Clean: s.clean()}
	s.abandoned = s.abandoned || end == clusterStuck || s.meter.outgrown()
	if !s.abandoned {
		s.env.record.Record(settled)
	}
	return settled
}

const (
	// quietPeriod outlasts a work queue's longest back-off, of 1,000 seconds.
	quietPeriod = 20 * time.Minute
	// heldQuietPeriod is short, so that a held watch does not by itself run out
	// the time that operators give their caches to catch up.
	heldQuietPeriod = 30 * time.Second
	// longestReconcile is how long a settle waits for one reconcile to return.
	longestReconcile = 6 * time.Hour
)

// exactSettler is for a clock that skips idle time. It can afford to wait out every
// back-off, and so need not guess.
type exactSettler struct{ scheduler *scheduler }

func newExactSettler(s *scheduler, _ Config) settler { return exactSettler{s} }

func (e exactSettler) wait() ending {
	s := e.scheduler
	for {
		if s.loop(e.quietAt, s.meter.churning) {
			return churn
		}
		// A reconcile that has slept through it all may yet do something.
		lastProgress := s.meter.lastProgress
		recently := s.env.clock.Now().Add(-turn)
		if !s.RunUntil(longestReconcile, func() bool { return !s.supervisor.reconcilingSince(recently) }) {
			s.env.doubt("a reconcile did not return within %v of virtual time", longestReconcile)
			return quiet
		}
		if s.meter.lastProgress.Equal(lastProgress) {
			return quiet
		}
	}
}

// quietAt is when the cluster will have settled, if nothing more is written.
func (e exactSettler) quietAt() time.Time {
	s := e.scheduler
	period := quietPeriod
	if s.wire.Holding() {
		period = heldQuietPeriod
	}
	return s.meter.lastProgress.Add(period + s.wire.LongestDelay())
}
