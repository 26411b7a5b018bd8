// Package check judges a history. It knows nothing about the operator but what is
// declared, and reads nothing but the history, its twins and its controls.
//
// Each check emits candidates: things that look wrong. The check's table of excuses,
// in excuses.go, then disposes of each, and those that are left become findings. A
// run without findings passes only if evidence.go finds, for each object and release,
// that there was something to go wrong.
package check

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// Expect is the name under which a scenario's unmet expectations are reported.
const Expect = "expect"

type check struct {
	name string
	run  func(*judge) []Finding
	// idle, if set, says why the check cannot fire in a run, or returns "".
	idle func(*judge) string
}

// checks are run in this order. stranded comes before the others that use twins,
// since it learns from a twin that fails, after which no more are made.
var checks = []check{
	{declare.Crash, (*judge).crashes, nil},
	{declare.Stranded, (*judge).strandedObjects, (*judge).withoutSwitch},
	{declare.SpuriousRollout, (*judge).spuriousRollouts, nil},
	{declare.MissedRollout, (*judge).missedRollouts, (*judge).withoutEdits},
	{declare.Unavailable, (*judge).unavailability, (*judge).withoutBudgets},
	{declare.MixedRevision, (*judge).mixedRevisions, (*judge).withoutAtomicGroups},
	{declare.Unsettled, (*judge).unsettled, nil},
	{declare.RevisionLeak, (*judge).revisionLeaks, (*judge).withoutRevisions},
	{declare.Bystander, (*judge).bystanders, (*judge).withoutNeighbours},
}

// Config says how to judge.
type Config struct {
	Declarations []declare.Declaration
	Waivers      []declare.Waiver
	// Only narrows the checks, if it is not empty.
	Only []string

	// Twins returns the twin of some inputs under a setting. If it is nil, only
	// findings that need no twin are made.
	Twins func(history.Setting, *timeline.Inputs) (*twin.Twin, error)
	// Probe, if set, performs the scenario again up to and including a step, and then
	// probes. It gives the evidence for a release that a later step replaced.
	Probe func(lastStep int) (history.History, error)
	// Control, if set, performs the scenario again up to and including a step, with
	// the first release in the place of every other.
	Control func(lastStep int) (history.History, error)
	// Hide, if set, takes the values of Secrets out of a text.
	Hide func(string) string

	// Upgrade says that the run asks what a change of release does to running pods.
	Upgrade bool
	// Restored says that the run began with pods, which need not be as a fresh
	// install would make them.
	Restored bool
	// Sampling says that the run is one of many, which earn their pass together.
	// It is then enough that some pod ran, and that each release was at work.
	Sampling bool
}

// Report is the judgement of one run.
type Report struct {
	// Findings fail the run. Expected and Waived do not, and nor do Habits, which are
	// what the old release does without any upgrade.
	Findings, Expected, Waived, Habits []Finding
	UnusedWaivers                      []declare.Waiver
	// Doubts keep a run without findings from passing.
	Doubts []string
	// NotChecked says which checks lacked a declaration or could not tell, and for what.
	NotChecked []string
	// CannotTell has those of NotChecked that come from an excuse.
	CannotTell []string
	// Excused names the excuses that applied.
	Excused []string
	// Idle says why, if only some checks were asked for and none of them could fire.
	Idle string
	// Pods and Disruptions count what there was to judge.
	Pods, Disruptions int
	Legs              []Leg
	// Podless has the user's custom objects that had no pod under any release.
	Podless []kube.Key
}

// Judge runs the checks over a history, which may end with probing.
func Judge(h history.History, config Config) Report {
	j := newJudge(h, config)
	r := j.sort(j.find())
	// Evidence costs further runs, and cannot change a verdict that is settled already.
	if j.Upgrade || len(r.Findings)+len(r.Expected) == 0 {
		r.Legs = j.weighEvidence()
	}
	j.doubtEmptyPass(r.Legs)
	if r.Idle = j.idleChecks(); r.Idle != "" && !j.Sampling {
		j.doubt("%s", r.Idle)
	}
	if len(j.doubts) > 0 {
		// The run may have ended before what they are for.
		r.UnusedWaivers = nil
	}
	r.Doubts, r.Excused, r.Podless = j.doubts, j.excused, j.podless()
	r.NotChecked, r.CannotTell = slices.Concat(j.undeclared, j.cannotTell), j.cannotTell
	r.Pods, r.Disruptions = len(j.Pods), len(j.disruptions())
	return r
}

// find returns every finding, before waivers.
func (j *judge) find() (found []Finding) {
	for _, c := range checks {
		if !j.runs(c.name) {
			continue
		}
		for _, f := range c.run(j) {
			f.Check = c.name
			found = append(found, f)
		}
	}
	if j.twinFailed {
		// With a twin missing, the checks that compare cannot tell right from wrong.
		found = slices.DeleteFunc(found, func(f Finding) bool { return !f.certain })
	}
	return found
}

// runs is true of the checks asked for, and of those that the scenario expects
// to fire.
func (j *judge) runs(check string) bool {
	if len(j.Only) == 0 || slices.Contains(j.Only, check) {
		return true
	}
	return slices.ContainsFunc(j.History, func(e history.Event) bool {
		expected, ok := e.Fact.(history.ExpectedFinding)
		return ok && expected.Check == check
	})
}
