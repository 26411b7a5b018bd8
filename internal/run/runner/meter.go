package runner

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// meter follows the history, to tell progress from heartbeats and from churn.
type meter struct {
	env *environment
	// seen counts the events that it has read, and objects those that exist now.
	seen, objects int
	// busySince is when the moves began that tally.fruitless counts.
	stepBegan, lastProgress, busySince time.Time
	// bursts counts the times in this step that writes began again after a lull.
	bursts int
	// spins counts the moves made while writes never stop.
	spins  int
	size   size
	tally  tally
	news   news
	rhythm rhythm
	lease  renewals
	// watching is set while time is let pass for its own sake.
	watching bool
}

// tally counts what has happened since the user last acted, or since the last lull.
type tally struct {
	// writes counts substantial writes, and rewrites those that create nothing.
	writes, rewrites int
	// progress counts all that was progress, and fruitless the moves since the last.
	progress, fruitless int
	// collisions counts the hash collisions that Deployments have had.
	collisions int32
	// replacements counts the disruptions of each pod, and the ControllerRevisions made
	// for each owner.
	replacements     map[kube.Key]int
	mostReplacements int
}

func (t *tally) countReplacement(key kube.Key) {
	if t.replacements == nil {
		t.replacements = map[kube.Key]int{}
	}
	t.replacements[key]++
	t.mostReplacements = max(t.mostReplacements, t.replacements[key])
}

func (m *meter) beginStep() {
	m.noteProgress()
	m.stepBegan, m.tally, m.bursts = m.lastProgress, tally{}, 0
}

// rest notes that there is no move to make. An operator that runs free is then not spinning.
func (m *meter) rest() {
	if m.env.mode.operatorRunsFree {
		m.tally.fruitless = 0
	}
}

// restartQuiet begins a wait for quiet, which counts from now.
func (m *meter) restartQuiet() {
	m.catchUp()
	m.noteProgress()
	m.rhythm.restart(m.lastProgress)
}

func (m *meter) noteProgress() {
	m.lastProgress = m.env.clock.Now()
	m.busySince = m.lastProgress
	m.news.progress(m.lastProgress)
}

// quietFor is how long ago the last progress was.
func (m *meter) quietFor() time.Duration { return m.env.clock.Now().Sub(m.lastProgress) }

// catchUp reads the events that are new.
func (m *meter) catchUp() {
	h := m.env.record.History()
	for ; m.seen < len(h); m.seen++ {
		switch fact := h[m.seen].Fact.(type) {
		case history.Fault:
			m.progressOf(noFamily)
		case history.Write:
			if electionOf(fact) != nil {
				m.lease.note(m.env.clock.Now())
			}
			if m.count(fact) {
				m.progressOf(m.rhythm.familyOf(fact))
			}
		default:
			m.news.read(fact, m.env.clock.Now())
		}
	}
}

func (m *meter) progressOf(family string) {
	now, mode := m.env.clock.Now(), m.env.mode
	lull := m.rhythm.note(family, now)
	if timed := mode.quiet > 0 && family != noFamily && lull >= mode.quiet; timed {
		m.rhythm.rested[family] = now.Sub(m.stepBegan) >= max(mode.horizon, leastHorizon)
		m.bursts++
		// What a timer does now and then is no churn, however long it is watched.
		if m.watching || m.quietFor() >= mode.quiet {
			m.tally = tally{}
		}
	}
	m.tally.progress++
	m.tally.fruitless = 0
	m.noteProgress()
}

// count tells whether a write is progress. A built-in actor's status is, since
// those have no heartbeats.
func (m *meter) count(w history.Write) bool {
	if history.Chatter(w.Key) {
		return false
	}
	m.objects += growth(w)
	m.size.count(w)
	m.countChurn(w)
	if !w.Substantial() {
		return !history.IsOperator(w.Actor) && w.Actor != history.PodActor
	}
	m.tally.writes++
	if w.Before != nil {
		m.tally.rewrites++
	}
	if w.Actor == history.User || w.Actor == history.Installer {
		m.tally = tally{}
	}
	return true
}

// growth is 1 for a write that creates an object, and -1 for one that removes it.
func growth(w history.Write) int {
	switch {
	case w.Before == nil:
		return 1
	case w.After == nil:
		return -1
	}
	return 0
}

func (m *meter) countChurn(w history.Write) {
	if before, after, _ := typed.Deployments.Change(w.Write); before != nil && after != nil {
		m.tally.collisions += ptr.Deref(after.Status.CollisionCount, 0) - ptr.Deref(before.Status.CollisionCount, 0)
	}
	owners := w.Object().GetOwnerReferences()
	switch {
	case w.Disrupts():
		m.tally.countReplacement(w.Key)
	case w.Before == nil && w.Key.Kind == "ControllerRevision" && len(owners) > 0:
		m.tally.countReplacement(kube.Key{Namespace: w.Key.Namespace, Name: string(owners[0].UID)})
	}
}

// churning is true past far more writes than rolling every pod takes.
func (m *meter) churning() bool {
	const (
		writes, writesPerPod        = 1000, 30
		rewrites, rewritesPerObject = 100, 5
		statusesPerWrite            = 20
		collisions                  = 100
	)
	// Pods made without end would raise the bar for ever, so only so many count.
	forPods := writesPerPod * min(m.size.mostPods, m.size.plausible()/2)
	switch t := m.tally; {
	case t.writes > writes+forPods,
		t.rewrites > rewrites+rewritesPerObject*m.objects+forPods,
		t.progress > statusesPerWrite*(writes+forPods):
		return true
	case t.collisions > collisions, t.mostReplacements > m.env.mode.replacementLimit:
		// ControllerRevisions made without end slow every sync, so they are caught early,
		// as is one pod that is replaced over and over.
		return true
	}
	return m.size.pods > m.size.plausible() || m.tooLarge()
}

// spinningAfter is how many rounds of moves with no progress are taken for spinning.
const spinningAfter = 8

// round is enough moves for everything to have its turn.
func (m *meter) round() int { return 10 + m.objects }

// throttle slows what spins: an operator that keeps busy to no effect, or writes
// that never stop. Left alone, they would keep virtual time from passing. It is called
// before each move. Every so often it lets a growing stretch of time go by, and says so.
func (m *meter) throttle(deadline time.Time) bool {
	now := m.env.clock.Now()
	if m.tally.fruitless == 0 && m.env.mode.operatorRunsFree {
		m.busySince = now
	}
	m.tally.fruitless++
	round := m.round()
	left := deadline.Sub(now)
	stretch := max(now.Sub(m.busySince), 10*time.Millisecond)
	if m.churning() {
		m.spins++
		if m.spins%round != 0 {
			return false
		}
		stretch = max(left/2, time.Millisecond)
	} else if m.tally.fruitless < spinningAfter*round || m.tally.fruitless%round != 0 {
		return false
	}
	m.env.clock.Sleep(min(stretch, left))
	return true
}

// tooLarge is true once the run has gone past maxPods.
func (m *meter) tooLarge() bool { return m.size.excess != "" }

// outgrown is tooLarge as of now, and records why.
func (m *meter) outgrown() bool {
	m.catchUp()
	if m.tooLarge() {
		m.env.doubt("%s, which is over the limit of %d", m.size.excess, maxPods)
	}
	return m.tooLarge()
}
