package report

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Line is an event on the way to a finding.
type Line struct {
	At, Text string
	// Blamed is set for the finding's own write.
	Blamed bool
}

// How many lines are shown on each side of the blamed write.
const linesBefore, linesAfter = 20, 5

// leadTo returns the faults of a finding's step, and its writes under the finding's first
// object. That is the one with the blamed write, and the others' stories are much the same.
func leadTo(line *timeline.Timeline, f finding.Finding) (lines []Line) {
	step, centre := 0, -1
	for at, e := range line.History {
		if fact, ok := e.Fact.(history.Step); ok {
			step = fact.Number
		}
		blamed := centre < 0 && isBlamed(line, at, f.Write)
		if blamed {
			centre = len(lines)
		}
		leads := step == f.Step.Number && bearsOn(line, e.Fact, f)
		if blamed || leads {
			lines = append(lines, Line{when(line, at).String(), e.Fact.String(), blamed})
		}
	}
	if centre < 0 {
		centre = len(lines)
	}
	return slices.Clone(lines[max(centre-linesBefore, 0):min(centre+1+linesAfter, len(lines))])
}

func isBlamed(line *timeline.Timeline, at int, blamed *finding.Write) bool {
	w, isWrite := line.History[at].Fact.(history.Write)
	if !isWrite || blamed == nil || w.Actor != blamed.Actor {
		return false
	}
	return *blamed == finding.Write{Actor: w.Actor, Verb: string(w.Verb), Subresource: w.Subresource, Object: w.Key.String(), At: when(line, at).String()}
}

func bearsOn(line *timeline.Timeline, fact history.Fact, f finding.Finding) bool {
	switch fact := fact.(type) {
	case history.Step, history.Fault, history.Broken, history.Started:
		return true
	case history.Refusal:
		// An object whose creation was refused may have been anyone's.
		lives := line.Named(fact.Key)
		return len(lives) == 0 || concerns(f, lives[0].Root)
	case history.Write:
		life := line.Of(fact.Object().GetUID())
		return fact.Substantial() && life != nil && concerns(f, life.Root)
	}
	return false
}

// concerns is true of anything, for a finding that names no object.
func concerns(f finding.Finding, root kube.Key) bool {
	return len(f.Objects) == 0 || f.Objects[0] == root.String()
}
