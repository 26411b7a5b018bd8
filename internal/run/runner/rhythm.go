package runner

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/history"
)

// An operator may write to each object now and then for ever, as it does to renew a token.
// With several objects out of step, the cluster as a whole is then never quiet for long. So
// quiet is also kept for each family: one of the user's objects, with all that it owns.

// shortestLull is how long the whole cluster must lie still, even if each family has rested.
const shortestLull = 2 * time.Minute

// leastHorizon is how far into a step a family's writes can first be taken for periodic.
const leastHorizon = time.Hour

// rhythm knows when each family was written to.
type rhythm struct {
	families map[types.UID]string
	// written has the last write of each family since the wait began.
	written map[string]time.Time
	// rested has those that have been quiet for long enough, and were only then written again.
	rested map[string]bool
}

// noFamily stands for all that is no write, such as a fault or the start of a wait.
const noFamily = ""

func newRhythm() rhythm {
	return rhythm{families: map[types.UID]string{}, written: map[string]time.Time{}, rested: map[string]bool{}}
}

// restart forgets all writes.
func (r rhythm) restart(now time.Time) {
	clear(r.written)
	clear(r.rested)
	r.written[noFamily] = now
}

// familyOf puts what is neither the user's nor owned with the rest of its kind.
func (r rhythm) familyOf(w history.Write) string {
	o := w.Object()
	family, known := r.families[o.GetUID()]
	if known {
		return family
	}
	family = w.Key.Kind
	if owners := o.GetOwnerReferences(); len(owners) > 0 && r.families[owners[0].UID] != "" {
		family = r.families[owners[0].UID]
	} else if w.Actor == history.User {
		family = string(o.GetUID())
	}
	r.families[o.GetUID()] = family
	return family
}

// note takes a write, and returns for how long its family had been quiet.
func (r rhythm) note(family string, now time.Time) (lull time.Duration) {
	last, ok := r.written[family]
	r.written[family] = now
	if !ok {
		return 0
	}
	return now.Sub(last)
}

// lastUnrested returns the last write to a family that has yet to rest.
func (r rhythm) lastUnrested() (last time.Time) {
	for family, at := range r.written {
		if !r.rested[family] {
			last = latest(last, at)
		}
	}
	return last
}
