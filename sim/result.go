package sim

import (
	"io"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Verdict is how a run ended.
type Verdict = engine.Verdict

// The verdicts, in order of precedence.
const (
	// Findings means that a check fired, or an expectation did not hold.
	Findings = engine.Findings
	// Inconclusive means that the run may have tested nothing.
	Inconclusive = engine.Inconclusive
	Passed       = engine.Passed
)

// Result is the judgement of one run.
type Result struct {
	Scenario string  `json:"scenario"`
	Seed     uint64  `json:"seed"`
	Verdict  Verdict `json:"verdict"`
	// Cluster names the real cluster that it ran on, if it did.
	Cluster string `json:"cluster,omitempty"`
	// Clock is "virtual" in process, "skipping" for commands, and "wall" for real clusters
	// and for commands whose clock cannot skip. A note then says why.
	Clock Clock `json:"clock,omitempty"`

	// Findings fail the run, and come in order of time.
	Findings []Finding `json:"findings,omitempty"`
	// Expected are the findings that the scenario expects, and Waived those that a
	// waiver accepts. Neither fails the run.
	Expected []Finding `json:"expected,omitempty"`
	Waived   []Finding `json:"waived,omitempty"`
	// UnusedWaivers matched nothing.
	UnusedWaivers []Waiver `json:"unusedWaivers,omitempty"`
	// Doubts are the reasons for an Inconclusive verdict.
	Doubts []string `json:"doubts,omitempty"`
	// NotChecked says which checks lacked a declaration or could not tell, and for
	// which kind.
	NotChecked []string `json:"notChecked,omitempty"`

	// Programs says what ran as each release.
	Programs []Program `json:"programs,omitempty"`
	// Evidence has each object under each release. A scenario that has findings has
	// none, unless it is an Upgrade's.
	Evidence []Evidence `json:"evidence,omitempty"`

	// Notes are things to know that are no fault, such as an install that kubectl
	// apply would refuse.
	Notes []string `json:"notes,omitempty"`
	// Switches is set for the scenarios of an Upgrade.
	Switches []Switch `json:"switches,omitempty"`

	// Pods, Disruptions and Faults count what the run had of each.
	Pods        int `json:"pods"`
	Disruptions int `json:"disruptions"`
	Faults      int `json:"faults"`
	// Replay is set when there are findings; for commands and stored state, only with Options.Repeat.
	Replay *Replay `json:"replay,omitempty"`

	// run has the history behind it.
	run engine.Result
}

// The parts of a Result. Each has a String method for people, or is plain data.
type (
	// Finding is something that went wrong, for one cause: its Check and Summary, the
	// Objects and Pods concerned, the Step that it followed, the Write to blame, and the
	// fields that explain it as a Diff.
	Finding = finding.Finding
	// Step is a step of a scenario: its Number, Text, File and Line.
	Step = finding.Step
	// Write is a request that changed an object, or was refused: its Actor, Verb and Object.
	Write = finding.Write
	// Change is a field that differs: its Path, and its Old and New text, nil where unset.
	Change = finding.Change
	// Movement is a change in a stored object: the Object, and its Diff.
	Movement = finding.Movement

	// Clock is the time that a run was on.
	Clock = engine.Clock
	// Program says what ran as a Release: what it Runs, its Digest, and how long it was Watched.
	Program = engine.Program
	// Evidence has the Proof that a Release acted on an Object, or why it was NotTested.
	Evidence = engine.Evidence
	// Switch is a change From one release To another in an [Upgrade], with a Tally for
	// each of its Objects.
	Switch = engine.Switch
	// Tally counts an Object's Pods, and those that were Restarted unasked.
	Tally = engine.Tally
	// Replay tells how many of the Runs with the same choices Reproduced a finding.
	Replay = engine.Replay
)

func resultOf(r *engine.Result) *Result {
	if r == nil {
		return nil
	}
	return &Result{
		Scenario: r.Scenario, Seed: r.Seed, Verdict: r.Verdict, Cluster: r.Cluster, Clock: r.Clock,
		Findings: r.Findings, Expected: r.Expected, Waived: r.Waived, UnusedWaivers: r.UnusedWaivers,
		Doubts: r.Doubts, NotChecked: r.NotChecked, Programs: r.Programs, Evidence: r.Evidence,
		Notes: r.Notes, Switches: r.Switches, Pods: r.Pods, Disruptions: r.Disruptions, Faults: r.Faults, Replay: r.Replay,
		run: *r,
	}
}

// String reports the run: its verdict, then each finding as a review comment.
func (r *Result) String() string {
	// A Result may have been edited, or read from JSON, so the text is of its fields.
	shown := engine.Result{
		Scenario: r.Scenario, Seed: r.Seed, Verdict: r.Verdict, Cluster: r.Cluster, Clock: r.Clock,
		Findings: r.Findings, Expected: r.Expected, Waived: r.Waived, UnusedWaivers: r.UnusedWaivers,
		Doubts: r.Doubts, NotChecked: r.NotChecked, Programs: r.Programs, Evidence: r.Evidence,
		Notes: r.Notes, Switches: r.Switches, Pods: r.Pods, Disruptions: r.Disruptions, Faults: r.Faults, Replay: r.Replay,
	}
	return shown.String()
}

// Hash identifies the run's history: every step, write and delivery, with its
// time and contents. It is stable within one version of rollcheck.
func (r *Result) Hash() string { return r.run.Hash() }

// WriteTrace writes the run's history, a line for each event.
func (r *Result) WriteTrace(w io.Writer) error { return r.run.WriteTrace(w) }

// WriteState writes the objects that the run left, other than the release's own, for a
// later release to be checked against as [Upgrade.State]. Unless withSecrets is set, each
// Secret's values are replaced by stand-ins, there and wherever they were copied to. For
// an operator that hashes those values, use [Upgrade.Save].
func (r *Result) WriteState(w io.Writer, withSecrets bool) error {
	return r.run.WriteState(w, withSecrets)
}
