// Package check judges a history. The checks are pure functions of it and of
// its twins, and know nothing about the operator but what is declared.
package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// Expect is the name under which a scenario's unmet expectations are reported.
const Expect = "expect"

var table = []struct {
	name string
	run  func(*judge) []Finding
}{
	{declare.Crash, (*judge).crashes},
	{declare.SpuriousRollout, (*judge).spuriousRollouts},
	{declare.MissedRollout, (*judge).missedRollouts},
	{declare.Unavailable, (*judge).unavailability},
	{declare.MixedRevision, (*judge).mixedRevisions},
	{declare.Unsettled, (*judge).unsettled},
	{declare.RevisionLeak, (*judge).revisionLeaks},
	{declare.Bystander, (*judge).bystanders},
}

// Twins returns the twin of some inputs under a setting.
type Twins func(history.Setting, *timeline.Inputs) (*twin.Twin, error)

// Config says how to judge.
type Config struct {
	Declarations []declare.Declaration
	Waivers      []declare.Waiver
	// Only narrows the checks, if it is not empty.
	Only []string
	// Twins may be nil, and then only findings that need none are made.
	Twins Twins
	// Restored says that the run began with pods, which need not be as a fresh
	// install would make them.
	Restored bool
	// Legs asks for Report.Legs.
	Legs bool
}

// Report is the judgement of one run.
type Report struct {
	// Findings fail the run. Expected and Waived do not.
	Findings, Expected, Waived []Finding
	UnusedWaivers              []declare.Waiver
	// Doubts keep a run without findings from passing.
	Doubts []string
	// NotChecked says which checks lacked a declaration, and for what.
	NotChecked []string
	// Pods and Disruptions count what there was to judge.
	Pods, Disruptions int
	Legs              []Leg
}

// Judge runs the checks over a history.
func Judge(h history.History, config Config) Report {
	j := newJudge(h, config)
	var found []Finding
	for _, check := range table {
		if !j.runs(check.name) {
			continue
		}
		for _, f := range check.run(j) {
			f.Check = check.name
			found = append(found, f)
		}
	}
	j.doubtEmptyPass()
	var legs []Leg
	if j.Legs {
		legs = j.legs()
	}
	if j.twinFailed {
		// With a twin missing, the checks that compare cannot tell right from wrong.
		found = slices.DeleteFunc(found, func(f Finding) bool { return !f.certain })
		legs = nil
	}
	report := j.sort(found)
	if len(j.doubts) > 0 {
		// The run may have ended before what they are for.
		report.UnusedWaivers = nil
	}
	report.Doubts, report.NotChecked, report.Legs = j.doubts, j.notChecked, legs
	report.Pods, report.Disruptions = len(j.Pods), len(j.disruptions())
	return report
}

// runs is true of the checks asked for, and of those that the scenario expects
// to fire.
func (j *judge) runs(check string) bool {
	return len(j.Only) == 0 || slices.Contains(j.Only, check) || slices.ContainsFunc(j.History, func(e history.Event) bool {
		expected, ok := e.Fact.(history.ExpectedFinding)
		return ok && expected.Check == check
	})
}
