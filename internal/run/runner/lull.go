package runner

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// DefaultQuiet is how long nothing may be written before a run on the wall clock
// counts as settled.
const DefaultQuiet = 750 * time.Millisecond

// Nobody can see a command's timers, and waiting out every back-off would take
// hours. So a short lull is enough when all looks finished, and otherwise it
// must be so many times as long.
const (
	afterFault      = 4
	whileUnfinished = 16
)

// longestReflectorBackOff is how long client-go may wait before it lists again: 30 seconds,
// and as much again of jitter.
const longestReflectorBackOff = time.Minute

// longestSettle bounds the wait for a command that writes slowly but for ever.
const longestSettle = 10 * time.Minute

// lullSettler is for the wall clock. It takes a pause in the writes for the end of them,
// and asks for a longer one the more there seems to be left to do.
type lullSettler struct {
	scheduler   *scheduler
	quiet       time.Duration
	realCluster bool
	// stuck has the pods that have been waited for in vain.
	stuck map[types.UID]bool
	// watches counts those that a process had open at the last rest.
	watches struct {
		of *process
		n  int
	}
}

func newLullSettler(s *scheduler, config Config) settler {
	return &lullSettler{scheduler: s, quiet: config.Quiet, realCluster: config.Site != nil, stuck: map[types.UID]bool{}}
}

func (l *lullSettler) wait() ending {
	s, clock := l.scheduler, l.scheduler.env.clock
	limit := clock.Now().Add(longestSettle)
	shortLullEnds := func() time.Time { return s.meter.lastProgress.Add(l.quiet + s.wire.LongestDelay()) }
	endless := func() bool { return s.meter.churning() || clock.Now().After(limit) }
	// moved is when Kubernetes was last seen to have something left to do.
	var moved time.Time
	for !clock.Interrupted() {
		if s.loop(shortLullEnds, endless) {
			return l.endlessWrites()
		}
		line := timeline.New(s.env.record.History())
		lull := s.meter.quietFor() - s.wire.LongestDelay()
		switch motion := s.motion(); {
		case motion.What != "" && lull > motion.Limit:
			s.env.doubt("%s", motion.What)
			return clusterStuck
		case motion.What != "":
			moved = clock.Now()
		case lull >= l.needed(line) && clock.Now().Sub(moved) >= l.quiet:
			for _, pod := range l.unfinished(line) {
				l.stuck[pod.At(pod.Created).GetUID()] = true
			}
			l.watches.of, l.watches.n = s.supervisor.current, len(s.wire.Streams(fault.All))
			return quiet
		}
		progress := s.meter.tally.progress
		s.RunUntil(l.quiet/4, func() bool { return s.meter.tally.progress != progress })
	}
	return quiet
}

// endlessWrites tells churn, which is a finding, from writes too slow to be sure of.
func (l *lullSettler) endlessWrites() ending {
	if l.scheduler.meter.churning() {
		return churn
	}
	l.scheduler.env.doubt("objects were still being written after %v", longestSettle)
	if l.realCluster {
		return clusterStuck
	}
	return quiet
}

// needed is how long a lull must last to be believed, as things stand.
func (l *lullSettler) needed(line *timeline.Timeline) time.Duration {
	s := l.scheduler
	longest := whileUnfinished * l.quiet
	lastRest := line.LastRest(len(line.History))
	moves, nextMove := s.moves()
	moveIsDue := !nextMove.IsZero() && nextMove.Before(s.meter.lastProgress.Add(longest))
	switch {
	case l.lacksWatches():
		return max(longest, longestReflectorBackOff)
	case len(moves) > 0, moveIsDue, s.supervisor.busy():
		return longest
	case s.wire.Holding():
		return l.quiet
	case len(l.unfinished(line)) > 0, awaitsPods(line, lastRest), partlyRolled(line, lastRest), l.commandTookOver(line, lastRest):
		return longest
	case backingOff(line.History[lastRest+1:]), l.commandHasNotAnswered(line, lastRest):
		return afterFault * l.quiet
	}
	return l.quiet
}

// lacksWatches is true if the operator has yet to open again a watch that has ended.
func (l *lullSettler) lacksWatches() bool {
	s := l.scheduler
	return s.supervisor.current == l.watches.of && len(s.wire.Streams(fault.All)) < l.watches.n
}

// commandTookOver is true if a command has started since a rest at which there were pods.
// Its first reconcile is the likeliest to restart them, and nothing shows when that is over.
func (l *lullSettler) commandTookOver(line *timeline.Timeline, rest int) bool {
	s := l.scheduler.supervisor
	hadPods := len(line.Pods) > 0 && line.Pods[0].Created < rest
	return hadPods && s.runsCommand() && s.current != l.watches.of
}

// commandHasNotAnswered is true if there has been an edit since a rest, and a command has
// written nothing since. It may have put the work off.
func (l *lullSettler) commandHasNotAnswered(line *timeline.Timeline, rest int) bool {
	edits := line.Edits[len(line.EditsUpTo(rest)):]
	if len(edits) == 0 || !l.scheduler.supervisor.runsCommand() {
		return false
	}
	return !slices.ContainsFunc(line.History[edits[len(edits)-1].At:], func(e history.Event) bool {
		w, ok := e.Fact.(history.Write)
		return ok && history.IsOperator(w.Actor) && w.Substantial()
	})
}

// unfinished returns the pods that are on their way up or down.
func (l *lullSettler) unfinished(line *timeline.Timeline) []*timeline.Life {
	now := len(line.History)
	return slices.DeleteFunc(slices.Clone(line.Pods), func(life *timeline.Life) bool {
		pod := life.Pod(now)
		return !life.Exists(now) || history.Available(pod) || podstatus.Finished(pod) || l.stuck[pod.UID]
	})
}

// backingOff is true if the newest process has met a fault.
func backingOff(h history.History) bool {
	for _, e := range slices.Backward(h) {
		switch e.Fact.(type) {
		case history.Fault:
			return true
		case history.Started:
			return false
		}
	}
	return false
}

// awaitsPods is true if the user has made custom objects, and no pod has come.
func awaitsPods(line *timeline.Timeline, since int) bool {
	return !slices.ContainsFunc(line.Pods, func(pod *timeline.Life) bool { return pod.Created > since }) &&
		slices.ContainsFunc(line.Lives, func(life *timeline.Life) bool {
			_, custom := life.At(life.Created).(*unstructured.Unstructured)
			return custom && life.Creator == history.User && life.Created > since
		})
}

// partlyRolled is true if some of an object's pods were replaced, and others may
// be next; or if they are gone though no edit can have scaled it down.
func partlyRolled(line *timeline.Timeline, since int) bool {
	now := len(line.History)
	edited := len(line.Edits) > len(line.EditsUpTo(since))
	return slices.ContainsFunc(line.Roots(), func(root kube.Key) bool {
		var removed, added, kept int
		for _, pod := range line.PodsUnder(root) {
			switch {
			case pod.Created > since && pod.Live(now):
				added++
			case pod.Live(now):
				kept++
			case pod.Live(since) && line.WriteAt(pod.Doomed).Actor != history.User:
				removed++
			}
		}
		if removed == 0 {
			return false
		}
		mixed := added > 0 && kept > 0
		short := added < removed && !edited
		return mixed || short
	})
}
