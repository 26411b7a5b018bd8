package check

import (
	"cmp"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Report is the judgement of one run.
type Report struct {
	// Findings fail the run. Expected and Waived do not, and nor do Habits, which are
	// what the old release does without any upgrade.
	Findings, Expected, Waived, Habits []finding.Finding
	UnusedWaivers                      []Waiver
	// Doubts keep a run without findings from passing.
	Doubts []string
	// NotChecked says which checks lacked a declaration or could not tell, and for what.
	NotChecked []string
	// CannotTell has those of NotChecked that come from an excuse.
	CannotTell []string
	// NotSet has those of NotChecked where the declaration is fine, and one object lacks
	// the field that it names.
	NotSet []string
	// Notes are what the user will want to know, and is no fault.
	Notes []string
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

// findings puts violations in the form in which they leave the judge.
func (j *judge) findings(violations []violation) (findings []finding.Finding) {
	for _, v := range violations {
		f := finding.Finding{
			Check: finding.Check(v.Check), Summary: v.Summary, Pods: v.Pods, From: v.From, To: v.To, Reason: v.Reason,
			Step:  finding.Step{Number: v.Step.Number, Kind: v.Step.Kind, Text: v.Step.Text, File: j.File, Line: v.Step.Line},
			Write: reportWrite(v.Write), Changed: reportDiff(v.Changed), CarriedOut: reportWrite(v.CarriedOut),
			Diff: reportDiff(v.Diff), Along: reportDiff(v.Along), NeedsConfirmation: v.needsConfirmation(),
		}
		if v.Delay >= time.Second {
			f.Delay = v.Delay.Round(time.Second).String()
		}
		if v.Check == Crash || v.Check == Expect {
			// These summaries quote the operator, or an object.
			f.Summary = j.quoted(v.Summary)
		}
		f.Symptom = cmp.Or(v.symptom, symptomOf(v.Check, f.Summary))
		for _, note := range v.Notes {
			f.Notes = append(f.Notes, j.quoted(note))
		}
		for _, key := range v.Objects {
			f.Objects = append(f.Objects, key.String())
		}
		for _, m := range v.Moved {
			f.Moved = append(f.Moved, finding.Movement{Object: m.Object.String(), Against: m.Against.Name, Diff: reportDiff(m.Diff)})
		}
		if j.Upgrade {
			f.Parts = j.findings(v.parts)
		}
		findings = append(findings, f)
	}
	return findings
}

func symptomOf(check, text string) string { return check + ": " + finding.General(text) }

// needsConfirmation is false of what no longer wait could undo: a restart, a crash, and
// the cluster's own answer.
func (v violation) needsConfirmation() bool {
	if v.Late {
		return true
	}
	return v.Check != SpuriousRollout && v.Check != Crash && !v.Rejected
}

func (j *judge) quoted(text string) string {
	if j.Hide != nil {
		text = j.Hide(text)
	}
	return printable.Quoted(text)
}

func reportWrite(e *history.Event) *finding.Write {
	if e == nil {
		return nil
	}
	var r kube.Request
	switch fact := e.Fact.(type) {
	case history.Write:
		r = fact.Request
	case history.Refusal:
		r = fact.Request
	}
	return &finding.Write{
		Actor: r.Actor, Verb: string(r.Verb), Subresource: r.Subresource, Object: r.Key.String(), At: e.At.Truncate(time.Millisecond).String(),
	}
}

// reportDiff takes changes in which the values of Secrets are hidden already.
func reportDiff(changes []fieldpath.Change) (diff []finding.Change) {
	show := func(v fieldpath.Value) *string {
		if !v.Set {
			return nil
		}
		return &v.Text
	}
	for _, c := range changes {
		diff = append(diff, finding.Change{Path: c.Path, Old: show(c.Old), New: show(c.New)})
	}
	return diff
}
