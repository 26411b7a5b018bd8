package report

import (
	"slices"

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

// leadTo returns the faults of a finding's step, and its writes under the
// finding's objects.
func leadTo(line *timeline.Timeline, f finding.Finding) (lines []Line) {
	var step int
	for at, e := range line.History {
		blamed := false
		switch fact := e.Fact.(type) {
		case history.Step:
			step = fact.Number
		case history.Fault, history.Broken, history.Started, history.Refusal:
		case history.Write:
			life, w := line.Of(fact.Object().GetUID()), f.Write
			blamed = w != nil && *w == finding.Write{
				Actor: fact.Actor, Verb: string(fact.Verb), Subresource: fact.Subresource, Object: fact.Key.String(), At: when(line, at).String(),
			}
			relevant := fact.Substantial() && life != nil && concerns(f, life)
			if !blamed && !relevant {
				continue
			}
		default:
			continue
		}
		if blamed || step == f.Step.Number {
			lines = append(lines, Line{when(line, at).String(), e.Fact.String(), blamed && !slices.ContainsFunc(lines, Line.isBlamed)})
		}
	}
	centre := slices.IndexFunc(lines, Line.isBlamed)
	if centre < 0 {
		centre = len(lines)
	}
	return slices.Clone(lines[max(centre-linesBefore, 0):min(centre+1+linesAfter, len(lines))])
}

func (l Line) isBlamed() bool { return l.Blamed }

// concerns is true of anything, for a finding that names no object.
func concerns(f finding.Finding, life *timeline.Life) bool {
	return len(f.Objects) == 0 || slices.Contains(f.Objects, life.Root.String())
}
