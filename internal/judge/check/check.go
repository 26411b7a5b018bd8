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

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// The names of the checks that other code refers to.
const (
	SpuriousRollout = "spurious-rollout"
	MissedRollout   = "missed-rollout"
	Unavailable     = "unavailable"
	MixedRevision   = "mixed-revision"
	Unsettled       = "unsettled"
	RevisionLeak    = "revision-leak"
	Bystander       = "bystander"
	Crash           = "crash"
	Stranded        = "stranded"
	Forbidden       = "forbidden"
	DataLoss        = "data-loss"
	ServiceOutage   = "service-outage"
	OutOfOrder      = "out-of-order"
)

// Expect is the name under which a scenario's unmet expectations are reported.
const Expect = "expect"

// check is one row of the table below. A new check is a file with its run, and a row.
type check struct {
	// name is what users call it.
	name string
	// run makes each violation with judge.violation; crash.go is a short example.
	run func(*judge) []violation
	// idle, if set, says why the check cannot fire in a run, or returns "".
	idle func(*judge) string
}

// checks are run in this order. stranded comes before the others that use twins,
// since it learns from a twin that fails, after which no more are made. forbidden comes
// last, since it asks what the others found.
var checks = []check{
	{Crash, (*judge).crashes, nil},
	{Stranded, (*judge).strandedObjects, (*judge).withoutSwitch},
	{SpuriousRollout, (*judge).spuriousRollouts, nil},
	{MissedRollout, (*judge).missedRollouts, (*judge).withoutEdits},
	{Unavailable, (*judge).unavailability, (*judge).withoutBudgets},
	{DataLoss, (*judge).dataLosses, (*judge).withoutData},
	{ServiceOutage, (*judge).serviceOutages, (*judge).withoutEndpoints},
	{OutOfOrder, (*judge).overtakings, (*judge).withoutOrder},
	{MixedRevision, (*judge).mixedRevisions, (*judge).withoutAtomicGroups},
	{Unsettled, (*judge).unsettled, nil},
	{RevisionLeak, (*judge).revisionLeaks, (*judge).withoutRevisions},
	{Bystander, (*judge).bystanders, (*judge).withoutNeighbours},
	{Forbidden, (*judge).forbiddenRequests, (*judge).withoutRoles},
}

// Names returns those of all the checks.
func Names() (names []string) {
	for _, c := range checks {
		names = append(names, c.name)
	}
	return names
}

// ValidateName fails unless name is that of a check.
func ValidateName(name string) error { return strict.OneOf("check", name, Names()...) }

// Config says how to judge.
type Config struct {
	Declarations []declare.Declaration
	Waivers      []Waiver
	// Only narrows the checks, if it is not empty.
	Only []string
	// File is the scenario's, for findings to point into.
	File string

	// Twins returns the twin of some inputs under a setting. If it is nil, only
	// findings that need no twin are made.
	Twins func(history.Setting, *timeline.Inputs) (*twin.Twin, error)
	// Probe, if set, performs the scenario again up to and including a step, and then
	// probes. It gives the evidence for a release that a later step replaced.
	Probe func(lastStep int) (history.History, error)
	// Control, if set, performs the scenario again up to and including a step, with
	// the first release in the place of every other.
	Control func(lastStep int) (history.History, error)
	// Varies says that the operator may act otherwise in each run of one scenario.
	Varies bool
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

// Judge runs the checks over a history, which may end with probing.
func Judge(h history.History, config Config) Report {
	j := newJudge(h, config)
	found := j.sort(j.find())
	r := Report{
		Findings: j.findings(found.open), Expected: j.findings(found.expected), Waived: j.findings(found.waived), Habits: j.findings(found.habits),
		UnusedWaivers: found.unusedWaivers,
	}
	// Evidence costs further runs, and cannot change a verdict that is settled already.
	if j.Upgrade || len(r.Findings)+len(r.Expected) == 0 {
		r.Legs = j.weighEvidence()
	}
	j.doubtHeldBack(r.Legs)
	j.doubtEmptyPass(r.Legs)
	r.Idle = j.idleChecks()
	if r.Idle != "" && !j.Sampling {
		j.doubt("%s", r.Idle)
	}
	if len(j.doubts) > 0 {
		// The run may have ended before what they are for.
		r.UnusedWaivers = nil
	}
	r.Doubts, r.Excused, r.Podless = j.doubts, j.excused, j.podless()
	for _, o := range j.undeclared {
		r.NotChecked = append(r.NotChecked, o.String())
	}
	r.NotChecked = slices.Concat(r.NotChecked, j.notSet, j.cannotTell)
	r.Notes = slices.Concat(j.assumptions(), j.notes)
	r.NotSet, r.CannotTell = j.notSet, j.cannotTell
	r.Pods, r.Disruptions = len(j.Pods), len(j.disruptions())
	return r
}

// find returns every finding, before waivers.
func (j *judge) find() []violation {
	for _, c := range checks {
		if !j.runs(c.name) {
			continue
		}
		for _, f := range c.run(j) {
			f.Check = c.name
			if !j.silenceExplains(f) {
				f.Notes = slices.Concat(f.Notes, j.pollingNote(f))
				j.found = append(j.found, f)
			}
		}
	}
	found := j.withoutEffectsOfDenials(j.found)
	if j.twinFailed {
		// With a twin missing, the checks that compare cannot tell right from wrong.
		found = slices.DeleteFunc(found, func(f violation) bool { return !f.certain })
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
