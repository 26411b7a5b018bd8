package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// An upgrade asks what the change of release does. What the old release also does by
// itself, such as restarting pods whenever it is scaled, is its own habit.

// separateHabits splits the findings of an upgrade into its doing and the old release's.
// all has the waived findings too.
func (j *judge) separateHabits(found, all []violation) (news, habits []violation) {
	if !j.Upgrade || j.Control == nil {
		return found, nil
	}
	first := func(f violation) bool { return !j.inherits(j.legAt(f.At)) }
	// A switch is also a restart of the operator, and the first leg has the control for
	// that and for timers. Any other step needs the old release to perform it.
	restart, _ := partition(all, func(f violation) bool {
		return first(f) && (f.timed || f.Step.Number == j.lastStepBeforeSwitch())
	})
	shownByFirstLeg := func(f violation) bool {
		return slices.ContainsFunc(restart, func(o violation) bool { return f.repeats(o) && f.root().GroupKind == o.root().GroupKind })
	}
	later, _ := partition(found, func(f violation) bool { return !first(f) && !j.followsSwitch(f) && !f.timed })
	control := j.controlFor(later)
	habits, news = partition(found, func(f violation) bool {
		switch {
		case f.Check == Forbidden:
			// Each release ships its own roles, and the new one's are wrong whatever the old one's were.
			return j.isOldRelease(f.To)
		case j.legAt(f.At).Previous == "":
			return first(f)
		case j.followsSwitch(f), f.timed:
			return shownByFirstLeg(f)
		}
		return f.isShownBy(control)
	})
	if len(habits) > 0 {
		j.excused = appendNew(j.excused, ownHabit)
	}
	return news, habits
}

// isOldRelease tells whether a release is the first of several.
func (j *judge) isOldRelease(release string) bool {
	i := slices.IndexFunc(j.legs, func(leg evidence.Leg) bool { return leg.Previous != "" })
	return i >= 0 && j.legs[i].Previous == release && !j.Restored
}

// followsSwitch tells whether a finding came of the step that changed the release.
func (j *judge) followsSwitch(f violation) bool {
	leg := j.legAt(f.At)
	return j.inherits(leg) && f.Step.Number == j.StepAt(leg.From).Number
}

func (j *judge) lastStepBeforeSwitch() int {
	for _, leg := range j.legs {
		if leg.Previous != "" {
			return j.StepAt(leg.From).Number - 1
		}
	}
	return j.StepAt(len(j.History) - 1).Number
}

// controlTries is how many chances an operator that varies from run to run gets to show a habit.
const controlTries = 3

// controlFor returns what the old release does in the steps that led to some findings.
func (j *judge) controlFor(unexplained []violation) (control []violation) {
	tries := 1
	if j.Varies {
		tries = controlTries
	}
	for ; tries > 0 && len(unexplained) > 0; tries-- {
		last := slices.MaxFunc(unexplained, func(a, b violation) int { return a.Step.Number - b.Step.Number })
		control = append(control, j.controlFindings(last.Step.Number)...)
		_, unexplained = partition(unexplained, func(f violation) bool { return f.isShownBy(control) })
	}
	return control
}

func (f violation) isShownBy(control []violation) bool {
	return slices.ContainsFunc(control, func(o violation) bool { return f.repeats(o) && f.root() == o.root() && f.Step == o.Step })
}

// controlFindings returns what the old release does in the steps up to one. If that
// cannot be learned, nothing is excused.
func (j *judge) controlFindings(lastStep int) []violation {
	if lastStep == 0 {
		return nil
	}
	h, err := j.Control(lastStep)
	if err != nil {
		return nil
	}
	control := newJudge(h, j.Config)
	found := control.find()
	for i := range found {
		j.refine(&found[i])
	}
	return found
}

// repeats tells whether a finding says no more than another does.
func (f violation) repeats(o violation) bool {
	if f.Check != o.Check || f.timed != o.timed {
		return false
	}
	toldBySummary := f.pod == nil && f.root().Kind != ""
	if toldBySummary && f.Summary != o.Summary {
		return false
	}
	if f.pod != nil && o.pod != nil && f.pod.Workload.GroupKind != o.pod.Workload.GroupKind {
		return false
	}
	// Without an object, as for a crash or a refused write, only the cause tells them apart.
	if f.root().Kind == "" && f.pod == nil && f.cause != o.cause {
		return false
	}
	if f.timed {
		// A pod that a timer restarts anyway may take up other changes with it.
		return pathsWithin(o.Diff, f.Diff)
	}
	return pathsWithin(f.Diff, o.Diff)
}

func pathsWithin(some, all []fieldpath.Change) bool {
	return !slices.ContainsFunc(some, func(c fieldpath.Change) bool {
		return !slices.ContainsFunc(all, func(other fieldpath.Change) bool { return other.Path == c.Path })
	})
}

// root is the top-level object of a finding that has not been merged with others.
func (f violation) root() kube.Key {
	if len(f.Objects) == 0 {
		return kube.Key{}
	}
	return f.Objects[0]
}
