package check

import (
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// timerLull is how long the cluster must have lain still for what comes next to be put down
// to a timer. That changes how a restart is reported, and never whether.
const timerLull = 5 * time.Minute

// beginsStep is true of a step's start. Stored state is left to settle within the first step,
// and for the release, that step begins only then.
func (j *judge) beginsStep(at int) bool {
	_, isStep := j.History[at].Fact.(history.Step)
	endsRestoring := j.Restored && len(j.Rests) > 0 && at == j.Rests[0]
	return isStep || endsRestoring
}

// sinceStep returns how long after its step began a moment is.
func (j *judge) sinceStep(at int) time.Duration {
	for moment, e := range slices.Backward(j.History[:at+1]) {
		if j.beginsStep(moment) {
			return j.History[at].At - e.At
		}
	}
	return 0
}

// followsLull tells whether the cluster lay still at some time between a moment and the
// start of its step.
func (j *judge) followsLull(at int) bool {
	next := j.History[at].At
	for moment, e := range slices.Backward(j.History[:at]) {
		isStep := j.beginsStep(moment)
		w, isWrite := e.Fact.(history.Write)
		stirs := isStep || isWrite && w.Substantial()
		switch {
		case !stirs:
		case next-e.At >= timerLull:
			return true
		case isStep:
			return false
		default:
			next = e.At
		}
	}
	return false
}
