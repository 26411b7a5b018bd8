package sim

import (
	"fmt"
	"io"

	"github.com/rollcheck/rollcheck/internal/check"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Verdict is how a run ended.
type Verdict string

// The verdicts, in order of precedence.
const (
	// Findings means that a check fired, or an expectation did not hold.
	Findings Verdict = "findings"
	// Inconclusive means that the run may have tested nothing.
	Inconclusive Verdict = "inconclusive"
	Passed       Verdict = "passed"
)

// Result is the judgement of one run.
type Result struct {
	Scenario string  `json:"scenario"`
	Seed     uint64  `json:"seed"`
	Verdict  Verdict `json:"verdict"`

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
	// NotChecked says which checks lacked a declaration, and for which kind.
	NotChecked []string `json:"notChecked,omitempty"`

	// Pods, Disruptions and Faults count what the run had of each.
	Pods        int `json:"pods"`
	Disruptions int `json:"disruptions"`
	Faults      int `json:"faults"`
	// Replay is set when there are findings.
	Replay *Replay `json:"replay,omitempty"`

	history history.History
	hung    bool
}

// Replay tells what came of repeating a run with the same choices.
type Replay struct {
	// Reproduced is how many of the Runs had a finding of the first one's check.
	Runs       int `json:"runs"`
	Reproduced int `json:"reproduced"`
	// Difference is empty if the histories were the same. Otherwise the operator
	// has randomness of its own, and this is where it first showed.
	Difference string `json:"difference,omitempty"`
}

func newResult(p *plan, h history.History, report check.Report) *Result {
	r := &Result{
		Scenario: p.story.Name, Seed: p.Seed, Verdict: Passed, history: h,
		Findings: present(p, report.Findings), Expected: present(p, report.Expected), Waived: present(p, report.Waived),
		Doubts: report.Doubts, NotChecked: report.NotChecked, Pods: report.Pods, Disruptions: report.Disruptions,
	}
	for _, w := range report.UnusedWaivers {
		r.UnusedWaivers = append(r.UnusedWaivers, Waiver{Check: Check(w.Check), Path: w.Path, From: w.From, To: w.To, Reason: w.Reason})
	}
	for _, e := range h {
		if _, ok := e.Fact.(history.Fault); ok {
			r.Faults++
		}
	}
	switch {
	case len(r.Findings) > 0:
		r.Verdict = Findings
	case len(r.Doubts) > 0:
		r.Verdict = Inconclusive
	}
	return r
}

// Hash identifies the run's history: every step, write and delivery, with its
// time and contents. It is stable within one version of rollcheck.
func (r *Result) Hash() string { return r.history.Hash() }

// WriteTrace writes the run's history, a line for each event.
func (r *Result) WriteTrace(w io.Writer) error {
	for _, e := range r.history {
		if _, err := fmt.Fprintln(w, e); err != nil {
			return err
		}
	}
	return nil
}
