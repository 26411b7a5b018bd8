package sim

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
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
	// NotChecked says which checks lacked a declaration or could not tell, and for
	// which kind.
	NotChecked []string `json:"notChecked,omitempty"`

	// Programs says what ran as each release.
	Programs []Program `json:"programs,omitempty"`
	// Evidence has each object under each release. A scenario that has findings has
	// none, unless it is an [Upgrade]'s.
	Evidence []Evidence `json:"evidence,omitempty"`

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
	makers  map[string]state.Maker
	hung    bool
	// idle and cannotTell are for a search, which adds them up.
	idle       string
	cannotTell []string
}

// Evidence says whether an object was tested under a release.
type Evidence struct {
	Object  string `json:"object"`
	Release string `json:"release,omitempty"`
	// Proof is what the release did that shows it at work on the object: "created",
	// "edited", "repaired" or "unprompted". It is empty for a workload that Kubernetes
	// itself looks after, and for an object that was not tested.
	Proof string `json:"proof,omitempty"`
	// NotTested is why the run shows nothing of the object, and Remedy what to do.
	NotTested string `json:"notTested,omitempty"`
	Remedy    string `json:"remedy,omitempty"`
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

func newResult(p *plan, h history.History, secrets *redact.Secrets, report check.Report) *Result {
	r := &Result{
		Scenario: p.story.Name, Seed: p.Seed, Verdict: Passed, history: h, secrets: secrets, makers: map[string]state.Maker{},
		NotChecked: report.NotChecked, Pods: report.Pods, Disruptions: report.Disruptions, idle: report.Idle, cannotTell: report.CannotTell,
	}
	if p.site != nil {
		r.Cluster = p.site.Name
	}
	for _, e := range h {
		if _, ok := e.Fact.(history.Fault); ok {
			r.Faults++
		}
	}
	for _, b := range p.built {
		program := b.Program
		program.Runs, program.Watched = r.shown(program.Runs), watched(h, b.Release).Round(time.Second).String()
		r.Programs = append(r.Programs, program)
		r.makers[b.Release] = state.Maker{Program: b.identity, Image: b.Image}
	}
	r.Findings, r.Expected, r.Waived = r.present(p, report.Findings), r.present(p, report.Expected), r.present(p, report.Waived)
	r.Notes, r.Doubts = r.allShown(slices.Concat(p.notes, r.remarks(p, report))), r.allShown(report.Doubts)
	for _, leg := range report.Legs {
		r.addLeg(p, leg)
	}
	for _, w := range report.UnusedWaivers {
		r.UnusedWaivers = append(r.UnusedWaivers, Waiver{
			Check: Check(w.Check), Path: w.Path, From: w.From, To: w.To, Kind: w.Kind, Object: w.Object, Step: w.Step, Reason: w.Reason,
		})
	}
	switch {
	case len(r.Findings) > 0:
		r.Verdict = Findings
	case len(r.Doubts) > 0:
		r.Verdict = Inconclusive
	}
	return r
}

// remarks returns what the user will want to know of this run, and that is no fault.
func (r *Result) remarks(p *plan, report check.Report) (remarks []string) {
	for _, e := range r.history {
		if remark, ok := e.Fact.(history.Remark); ok && !slices.Contains(remarks, remark.Text) {
			remarks = append(remarks, remark.Text)
		}
	}
	for _, key := range report.Podless {
		remarks = append(remarks, key.String()+" has no pods, and so shows nothing")
	}
	for _, leg := range report.Legs {
		for _, v := range leg.Objects {
			remark := v.Root.String() + " was not tested, since the cluster has no place for its pods beside those of your samples"
			if v.Crowded && !slices.Contains(remarks, remark) {
				remarks = append(remarks, remark)
			}
		}
	}
	for _, f := range r.present(p, report.Habits) {
		remarks = append(remarks, fmt.Sprintf("%s does this without any upgrade, so it does not count here: %s", p.story.Releases()[0], f.brief()))
	}
	return remarks
}

func (r *Result) addLeg(p *plan, leg check.Leg) {
	s := Switch{From: leg.From, To: leg.To}
	if s.From == "" && p.story.State == nil {
		s.From = s.To
	}
	for _, v := range leg.Objects {
		object := check.Describe(v.Root)
		s.Objects = append(s.Objects, Tally{object, v.Pods, v.Restarted, v.NotTested != ""})
		r.Evidence = append(r.Evidence, Evidence{object, leg.To, string(v.Proof), r.shown(v.NotTested), v.Remedy})
	}
	if p.upgrade {
		r.Switches = append(r.Switches, s)
	}
}

// shown readies a text that may quote the operator or the cluster. It is shortened only
// after the values of Secrets are out, since half of one would not be recognised.
func (r *Result) shown(text string) string {
	const longest = 800
	lines := strings.Split(r.secrets.Hide(text), "\n")
	for i, line := range lines {
		lines[i] = printable.Abridge(line, longest)
	}
	return strings.Join(lines, "\n")
}

func (r *Result) allShown(texts []string) (shown []string) {
	for _, text := range texts {
		shown = append(shown, r.shown(text))
	}
	return shown
}

// Hash identifies the run's history: every step, write and delivery, with its
// time and contents. It is stable within one version of rollcheck.
func (r *Result) Hash() string { return r.history.Hash() }

// WriteTrace writes the run's history, a line for each event.
func (r *Result) WriteTrace(w io.Writer) error {
	for _, e := range r.history {
		line := e.String()
		switch e.Fact.(type) {
		case history.Complaint, history.Panic, history.Exited, history.Doubt, history.Remark, history.Unmet, history.Unwritable:
			line = r.secrets.Hide(line)
		}
		if _, err := fmt.Fprintln(w, printable.Line(line)); err != nil {
			return err
		}
	}
	return nil
}
