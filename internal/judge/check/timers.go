package check

import (
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// timerLull is how long the cluster must have lain still for what comes next to be put down
// to a timer. That changes how a restart is reported, and never whether.
const timerLull = 5 * time.Minute

// sinceStep returns how long after its step began a moment is.
func (j *judge) sinceStep(at int) time.Duration {
	for _, e := range slices.Backward(j.History[:at+1]) {
		if _, ok := e.Fact.(history.Step); ok {
			return j.History[at].At - e.At
		}
	}
	return 0
}

// followsLull tells whether the cluster lay still at some time between a moment and the
// start of its step.
func (j *judge) followsLull(at int) bool {
	next := j.History[at].At
	for _, e := range slices.Backward(j.History[:at]) {
		_, isStep := e.Fact.(history.Step)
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
