package runner

import (
	"fmt"
	"time"
)

// resyncPeriod is controller-runtime's default.
const resyncPeriod = 10 * time.Hour

// Pass lets a time go by, in which the operator's timers fire.
func (s *scheduler) Pass(d time.Duration) error {
	if limit := s.env.mode.longestWait; limit > 0 && d > limit {
		return fmt.Errorf("this run is on the wall clock, where %v is too long to wait", d)
	}
	s.meter.watching = true
	defer func() { s.meter.watching = false }()
	s.RunUntil(d, func() bool { return false })
	return nil
}

// watch leaves the operator to its timers and resyncs, until so long after the step began.
// It ends early if writes never stop.
func (s *scheduler) watch(d time.Duration) {
	s.meter.watching = true
	defer func() { s.meter.watching = false }()
	runUntil := func(sinceStep time.Duration) (churns bool) {
		return s.loop(func() time.Time { return s.meter.stepBegan.Add(sinceStep) }, s.meter.churning)
	}
	for resync := resyncPeriod; resync < d; resync += resyncPeriod {
		if runUntil(resync) {
			return
		}
		if current := s.supervisor.current; current != nil {
			current.PeriodicResync()
		}
	}
	runUntil(d)
	s.finishStride()
}
