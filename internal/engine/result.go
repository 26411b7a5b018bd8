package engine

import (
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/scenario/accepted"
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

// Clock is the time that a run was on.
type Clock string

// The clocks.
const (
	// VirtualClock is for an operator in process.
	VirtualClock Clock = "virtual"
	// SkippingClock is for commands. It skips ahead whenever they are idle.
	SkippingClock Clock = "skipping"
	// WallClock is for real clusters, and for commands whose clock cannot skip.
	WallClock Clock = "wall"
)

// Result is the judgement of one run. sim.Result describes the fields of its JSON form.
type Result struct {
	Scenario      string            `json:"scenario"`
	Seed          uint64            `json:"seed"`
	Verdict       Verdict           `json:"verdict"`
	Cluster       string            `json:"cluster,omitempty"`
	Clock         Clock             `json:"clock,omitempty"`
	Findings      []finding.Finding `json:"findings,omitempty"`
	Expected      []finding.Finding `json:"expected,omitempty"`
	Waived        []finding.Finding `json:"waived,omitempty"`
	UnusedWaivers []check.Waiver    `json:"unusedWaivers,omitempty"`
	Doubts        []string          `json:"doubts,omitempty"`
	NotChecked    []string          `json:"notChecked,omitempty"`
	Programs      []Program         `json:"programs,omitempty"`
	Evidence      []Evidence        `json:"evidence,omitempty"`
	Notes         []string          `json:"notes,omitempty"`
	Switches      []Switch          `json:"switches,omitempty"`
	Pods          int               `json:"pods"`
	Disruptions   int               `json:"disruptions"`
	Faults        int               `json:"faults"`
	Replay        *Replay           `json:"replay,omitempty"`

	// Accepted are the findings that rollcheck.accepted.yaml has, and Stale what it has
	// and no run found.
	Accepted []finding.Finding `json:"accepted,omitempty"`
	Stale    []string          `json:"stale,omitempty"`
	// Plan is set for an upgrade from stored state.
	Plan []Effect `json:"plan,omitempty"`

	// History is what was judged. It has the values of Secrets, which Hide takes out.
	History history.History `json:"-"`
	// Hung is set if the run was abandoned, and may still be using the process.
	Hung bool `json:"-"`
	// Idle, CannotTell and NotSet are check.Report's. A search adds them up.
	Idle               string   `json:"-"`
	CannotTell, NotSet []string `json:"-"`

	secrets  *redact.Secrets
	makers   map[string]state.Maker
	versions accepted.Versions
	// fromState is set if the run began with stored state.
	fromState bool
}

// Switch is a change of release in an Upgrade, and what it did to pods.
type Switch struct {
	// From equals To for the restart that serves as a control, and is empty for
	// stored state.
	From    string  `json:"from"`
	To      string  `json:"to"`
	Objects []Tally `json:"objects"`
}

// Tally counts the pods that a top-level object had before a Switch, and how
// many of them were then restarted though nothing asked for it.
type Tally struct {
	Object    string `json:"object"`
	Pods      int    `json:"pods"`
	Restarted int    `json:"restarted"`
	// NotTested is set if a count of none shows nothing. Result.Evidence says why.
	NotTested bool `json:"notTested,omitempty"`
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
		Scenario: p.story.Name, Seed: p.Seed, Clock: p.clock(), History: h, secrets: secrets, makers: map[string]state.Maker{},
		Findings: report.Findings, Expected: report.Expected, Waived: report.Waived, UnusedWaivers: report.UnusedWaivers,
		NotChecked: report.NotChecked, Idle: report.Idle, CannotTell: report.CannotTell, NotSet: report.NotSet,
		Pods: report.Pods, Disruptions: report.Disruptions, versions: accepted.Versions{}, fromState: p.story.State != nil,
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
		r.versions[b.Release] = versionsOf(b)
	}
	r.Notes, r.Doubts = r.allShown(slices.Concat(p.notes, r.remarks(p, report))), r.allShown(report.Doubts)
	for _, leg := range report.Legs {
		r.addLeg(p, leg)
	}
	if r.fromState {
		r.Notes = append(r.Notes, r.allShown(r.stalledRollouts())...)
	}
	r.decide()
	return r
}

// decide sets what follows from the findings and the doubts.
func (r *Result) decide() {
	switch {
	case len(r.Findings) > 0:
		r.Verdict = Findings
	case len(r.Doubts) > 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Passed
	}
	if r.fromState {
		r.Plan = r.effects()
	}
}

// remarks returns what the user will want to know of this run, and that is no fault.
func (r *Result) remarks(p *plan, report check.Report) (remarks []string) {
	if why := runner.CannotSkip(p.releases); why != nil && p.site == nil {
		remarks = append(remarks, fmt.Sprintf("time really passed, so no long timer fired: %v", why))
	}
	for _, e := range r.History {
		if remark, ok := e.Fact.(history.Remark); ok && !slices.Contains(remarks, remark.Text) {
			remarks = append(remarks, remark.Text)
		}
	}
	remarks = append(remarks, report.Notes...)
	for _, key := range report.Podless {
		remarks = append(remarks, key.String()+" has no pods, and so shows nothing")
	}
	told := sets.New[kube.Key]()
	for _, leg := range report.Legs {
		for _, v := range leg.Objects {
			if v.Dispensable && !told.Has(v.Root) {
				told.Insert(v.Root)
				remarks = append(remarks, fmt.Sprintf("%s, which rollcheck made from a sample, was not tested: %s", v.Root, v.NotTested))
			}
		}
	}
	for _, f := range report.Habits {
		remarks = append(remarks, fmt.Sprintf("%s does this without any upgrade, so it does not count here: %s", p.story.Releases()[0], f.Brief()))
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
		r.Evidence = append(r.Evidence, Evidence{object, leg.To, string(v.Proof), r.shown(v.NotTested), r.shown(v.Remedy)})
	}
	if p.story.Upgrade {
		r.Switches = append(r.Switches, s)
	}
}

// Hide takes the values of the run's Secrets out of a text.
func (r *Result) Hide(text string) string { return r.secrets.Hide(text) }

// shown readies a text that may quote the operator or the cluster.
func (r *Result) shown(text string) string { return printable.Quoted(r.Hide(text)) }

func (r *Result) allShown(texts []string) (shown []string) {
	for _, text := range texts {
		shown = append(shown, r.shown(text))
	}
	return shown
}

// Hash identifies the run's history: every step, write and delivery, with its
// time and contents. It is stable within one version of rollcheck.
func (r *Result) Hash() string { return r.History.Hash() }

// WriteTrace writes the run's history, a line for each event.
func (r *Result) WriteTrace(w io.Writer) error {
	for _, e := range r.History {
		line := e.String()
		switch e.Fact.(type) {
		case history.Complaint, history.Panic, history.Exited, history.Doubt, history.Remark, history.Unmet, history.Unwritable, history.Call:
			line = r.secrets.Hide(line)
		}
		if _, err := fmt.Fprintln(w, printable.Line(line)); err != nil {
			return err
		}
	}
	return nil
}
