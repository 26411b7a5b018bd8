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
)

// DefaultQuiet is how long nothing may be written before a run on the wall clock
// counts as settled.
const DefaultQuiet = 750 * time.Millisecond

// Nobody can see a command's timers, and waiting out every back-off would take
// hours. So a short lull is enough when all looks finished, and otherwise it
// must be so many times as long.
const (
	afterFault = 4
	patience   = 16
)

// longestSettle bounds the wait for a command that writes slowly but for ever.
const longestSettle = 10 * time.Minute

// lull decides when a run on the wall clock has settled.
type lull struct {
	*scheduler
	// stuck has the pods that have been waited for in vain.
	stuck map[types.UID]bool
}

func (l *lull) settle() bool {
	began := time.Now()
	l.meter.read(l.record.History())
	l.meter.lastProgress = began
	// moved is when Kubernetes was last seen to have something left to do.
	var moved time.Time
	for needed := l.Quiet; !l.clock.Interrupted(); {
		over := func() time.Time { return l.meter.lastProgress.Add(needed + l.wire.LongestDelay()) }
		if l.loop(over, func() bool { return l.meter.churning() || time.Since(began) > longestSettle }) {
			if !l.meter.churning() {
				l.stalled = l.Site != nil
				l.record.Record(history.Doubt{Text: "objects were still being written after " + longestSettle.String()})
			}
			return !l.meter.churning()
		}
		line, still := timeline.New(l.record.History()), time.Since(l.meter.lastProgress)-l.wire.LongestDelay()
		if motion := l.machines.Motion(); motion.What != "" {
			moved = time.Now()
			if l.stalled = still > motion.Limit; l.stalled {
				l.record.Record(history.Doubt{Text: motion.What})
				break
			}
		} else if still >= l.needed(line) && time.Since(moved) >= l.Quiet {
			for _, pod := range l.unfinished(line) {
				l.stuck[pod.At(pod.Created).GetUID()] = true
			}
			break
		}
		progress := l.meter.progress
		l.RunUntil(l.Quiet/4, func() bool { return l.meter.progress != progress })
	}
	return true
}

// needed is how long a lull must last to be believed, as things stand.
func (l *lull) needed(line *timeline.Timeline) time.Duration {
	longest := patience * l.Quiet
	since := line.LastRest(len(line.History))
	moves, next := l.moves()
	switch {
	case len(moves) > 0, !next.IsZero() && next.Before(l.meter.lastProgress.Add(longest)), l.busy():
		return longest
	case l.wire.Holding():
		return l.Quiet
	case len(l.unfinished(line)) > 0, awaitsPods(line, since), partlyRolled(line, since):
		return longest
	case backingOff(line.History[since+1:]):
		return afterFault * l.Quiet
	}
	return l.Quiet
}

// busy is true while the operator is starting, or at work.
func (l *lull) busy() bool {
	if l.supervisor.release == nil {
		return false
	}
	return !l.supervisor.running() || slices.ContainsFunc(l.supervisor.processes, (*process).Busy)
}

// unfinished returns the pods that are on their way up or down.
func (l *lull) unfinished(line *timeline.Timeline) []*timeline.Life {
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
		return removed > 0 && (added > 0 && kept > 0 || added < removed && !edited)
	})
}
