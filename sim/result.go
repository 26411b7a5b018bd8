package sim

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/check"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/plain"
	"github.com/rollcheck/rollcheck/internal/redact"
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
	// Cluster names the real cluster that it ran on, if it did.
	Cluster string `json:"cluster,omitempty"`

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

	// Notes are things to know that are no fault, such as an install that kubectl
	// apply would refuse.
	Notes []string `json:"notes,omitempty"`
	// Switches is set for the scenarios of an [Upgrade].
	Switches []Switch `json:"switches,omitempty"`

	// Pods, Disruptions and Faults count what the run had of each.
	Pods        int `json:"pods"`
	Disruptions int `json:"disruptions"`
	Faults      int `json:"faults"`
	// Replay is set when there are findings; for commands, only with Options.Repeat.
	Replay *Replay `json:"replay,omitempty"`

	history history.History
	secrets *redact.Secrets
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
		Scenario: p.story.Name, Seed: p.Seed, Verdict: Passed, history: h, secrets: &redact.Secrets{},
		NotChecked: report.NotChecked, Pods: report.Pods, Disruptions: report.Disruptions,
	}
	if p.site != nil {
		r.Cluster = p.site.Name
	}
	var remarks []string
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Write:
			r.secrets.Learn(fact.After)
		case history.Fault:
			r.Faults++
		case history.Remark:
			if !slices.Contains(remarks, fact.Text) {
				remarks = append(remarks, fact.Text)
			}
		}
	}
	r.Notes, r.Doubts = r.hide(remarks), r.hide(report.Doubts)
	r.Findings, r.Expected, r.Waived = r.present(p, report.Findings), r.present(p, report.Expected), r.present(p, report.Waived)
	for _, leg := range report.Legs {
		s := Switch{From: leg.From, To: leg.To}
		if s.From == "" && p.story.State == nil {
			s.From = s.To
		}
		for _, t := range leg.Objects {
			s.Objects = append(s.Objects, Tally{strings.TrimSpace(t.Root.String()), t.Pods, t.Restarted})
		}
		r.Switches = append(r.Switches, s)
	}
	for _, w := range report.UnusedWaivers {
		r.UnusedWaivers = append(r.UnusedWaivers, Waiver{Check: Check(w.Check), Path: w.Path, From: w.From, To: w.To, Reason: w.Reason})
	}
	switch {
	case len(r.Findings) > 0:
		r.Verdict = Findings
	case len(r.Doubts) > 0:
		r.Verdict = Inconclusive
	}
	return r
}

// hide takes the values of Secrets out of what quotes the operator or the cluster.
func (r *Result) hide(texts []string) (hidden []string) {
	for _, text := range texts {
		hidden = append(hidden, r.secrets.Hide(text))
	}
	return hidden
}

// Hash identifies the run's history: every step, write and delivery, with its
// time and contents. It is stable within one version of rollcheck.
func (r *Result) Hash() string { return r.history.Hash() }

// WriteTrace writes the run's history, a line for each event.
func (r *Result) WriteTrace(w io.Writer) error {
	for _, e := range r.history {
		line := e.String()
		switch e.Fact.(type) {
		case history.Complaint, history.Panic, history.Exited, history.Doubt, history.Remark, history.Unmet:
			line = r.secrets.Hide(line)
		}
		if _, err := fmt.Fprintln(w, plain.Line(line)); err != nil {
			return err
		}
	}
	return nil
}
