package runner

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const (
	// quietPeriod outlasts a work queue's longest back-off, of 1,000 seconds.
	quietPeriod = 20 * time.Minute
	// heldQuietPeriod is short, so that a held watch does not by itself run out
	// the time that operators give their caches to catch up.
	heldQuietPeriod = 30 * time.Second
	// longestReconcile is how long a settle waits for one reconcile to return.
	longestReconcile = 6 * time.Hour
)

// meter follows the history, to tell progress from heartbeats and from churn.
type meter struct {
	// repeatLimit is the tempo's repeats.
	repeatLimit  int
	seen         int
	objects      int // that exist now
	lastProgress time.Time
	size
	tally
}

// tally counts what has happened since the user last acted.
type tally struct {
	// writes counts substantial writes, and rewrites those that create nothing.
	writes, rewrites int
	// progress counts all that was progress, and fruitless the moves since the last.
	progress, fruitless int
	// collisions counts the hash collisions that Deployments have had.
	collisions int32
	// repeats counts the disruptions of each pod, and the revisions made for each owner.
	repeats     map[kube.Key]int
	mostRepeats int
}

func (m *meter) beginStep() { m.lastProgress, m.tally = time.Now(), tally{} }

func (m *meter) read(h history.History) {
	for ; m.seen < len(h); m.seen++ {
		switch fact := h[m.seen].Fact.(type) {
		case history.Fault:
		case history.Write:
			if !m.count(fact) {
				continue
			}
		default:
			continue
		}
		m.progress++
		m.lastProgress, m.fruitless = time.Now(), 0
	}
}

// count tells whether a write is progress. A built-in actor's status is, since
// those have no heartbeats.
func (m *meter) count(w history.Write) bool {
	if history.Chatter(w.Key) {
		return false
	}
	change := 0
	if w.Before == nil {
		change = 1
	} else if w.After == nil {
		change = -1
	}
	m.objects += change
	m.size.count(w, change)
	if before, after, _ := typed.Deployments.Change(w.Write); before != nil && after != nil {
		m.collisions += ptr.Deref(after.Status.CollisionCount, 0) - ptr.Deref(before.Status.CollisionCount, 0)
	}
	if w.Disrupts() {
		m.repeat(w.Key)
	} else if owners := w.Object().GetOwnerReferences(); w.Before == nil && w.Key.Kind == "ControllerRevision" && len(owners) > 0 {
		m.repeat(kube.Key{Namespace: w.Key.Namespace, Name: string(owners[0].UID)})
	}
	if !w.Substantial() {
		return !history.IsOperator(w.Actor)
	}
	if m.writes++; w.Before != nil {
		m.rewrites++
	}
	if w.Actor == history.User || w.Actor == history.Installer {
		m.tally = tally{}
	}
	return true
}

func (t *tally) repeat(key kube.Key) {
	if t.repeats == nil {
		t.repeats = map[kube.Key]int{}
	}
	t.repeats[key]++
	t.mostRepeats = max(t.mostRepeats, t.repeats[key])
}

// churning is true past far more writes than rolling every pod takes. Pods made
// without end would raise the bar for ever, so only so many count.
// Revisions made without end slow every sync, so they are caught early, as
// is one pod that is replaced over and over.
func (m *meter) churning() bool {
	const (
		perPod                 = 30
		writes, statusPerWrite = 1000, 20
		rewrites, perObject    = 100, 5
		collisions             = 100
	)
	forPods := perPod * min(m.mostPods, m.plausible()/2)
	return m.writes > writes+forPods || m.rewrites > rewrites+perObject*m.objects+forPods ||
		m.progress > statusPerWrite*(writes+forPods) || m.collisions > collisions || m.mostRepeats > m.repeatLimit ||
		m.pods > m.plausible() || m.excess != ""
}

// throttle slows what spins: an operator that keeps busy to no effect, or writes
// that never stop. Left alone, they would keep virtual time from passing. Every
// so many moves it lets a growing stretch of time go by, and says so.
func (s *scheduler) throttle(deadline time.Time) bool {
	m := &s.meter
	m.fruitless++
	round := 10 + m.objects // enough moves for everything to have its turn
	stretch := max(time.Since(m.lastProgress), 10*time.Millisecond)
	switch {
	case m.churning():
		if s.spins++; s.spins%round != 0 {
			return false
		}
		stretch = time.Until(deadline) / 2
	case m.fruitless < 8*round || m.fruitless%round != 0:
		return false
	}
	time.Sleep(min(max(stretch, time.Millisecond), time.Until(deadline)))
	return true
}

// settle runs until nothing has been written for a while. It is false if writes
// never stop.
func (s *scheduler) settle() bool {
	if s.onWall() {
		return s.lull.settle()
	}
	s.meter.read(s.record.History())
	s.meter.lastProgress = time.Now()
	for {
		if s.loop(s.quietAt, s.meter.churning) {
			return false
		}
		quiet := s.meter.lastProgress
		// A reconcile that has slept through it all may yet do something.
		now := time.Now()
		if !s.RunUntil(longestReconcile, func() bool { return !s.reconcilingSince(now.Add(-turn)) }) {
			s.record.Record(history.Doubt{Text: "a reconcile did not return within " + longestReconcile.String() + " of virtual time"})
			return true
		}
		if s.meter.lastProgress.Equal(quiet) {
			return true
		}
	}
}

func (s *scheduler) quietAt() time.Time {
	period := quietPeriod
	if s.wire.Holding() {
		period = heldQuietPeriod
	}
	return s.meter.lastProgress.Add(period + s.wire.LongestDelay())
}

func (s *scheduler) reconcilingSince(t time.Time) bool {
	return slices.ContainsFunc(s.supervisor.processes, func(p *process) bool {
		return slices.ContainsFunc(p.Reconciling(), t.After)
	})
}
