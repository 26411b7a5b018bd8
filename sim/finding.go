package sim

import (
	"time"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/check"
)

// Expect stands in a Finding for an expect or await step that did not hold.
const Expect Check = check.Expect

// Finding is something that went wrong, for one cause.
type Finding struct {
	Check   Check  `json:"check"`
	Summary string `json:"summary"`
	// Objects are the top-level objects concerned, as "Kind namespace/name".
	Objects []string `json:"objects,omitempty"`
	// Pods are the pods concerned, as "namespace/name".
	Pods []string `json:"pods,omitempty"`
	// Step is the step after which it happened.
	Step Step `json:"step"`
	// From and To are the releases of the last switch before it.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Write is the first write to blame, if there is one. Where a built-in controller
	// disrupted the pods, it is the operator's write behind that. Changed is then what
	// the operator changed, and CarriedOut the controller's write.
	Write      *Write   `json:"write,omitempty"`
	Changed    []Change `json:"changed,omitempty"`
	CarriedOut *Write   `json:"carriedOut,omitempty"`
	// Diff has the fields that explain it. Along has those in which the new pods differ
	// too, but that are not why the old ones were replaced.
	Diff  []Change `json:"diff,omitempty"`
	Along []Change `json:"along,omitempty"`
	// Moved is what else changed in stored objects on the way to a restart.
	Moved []Movement `json:"moved,omitempty"`
	Notes []string   `json:"notes,omitempty"`
	// Reason is the waiver's, in a waived finding.
	Reason string `json:"reason,omitempty"`

	// late and rejected say whether a longer wait could have made a difference.
	late, rejected bool
}

// Step is a step of a scenario. One that is in no file has no Line: the one that
// ends all faults, and those of an [Upgrade].
type Step struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
}

// Write is a request that changed an object, or was refused.
type Write struct {
	// Actor is "user", "operator RELEASE" or a built-in controller.
	Actor       string `json:"actor"`
	Verb        string `json:"verb"`
	Subresource string `json:"subresource,omitempty"`
	Object      string `json:"object"`
	// At is the virtual time since the run began, such as "20m2.5s".
	At string `json:"at"`
}

// Change is a field that differs. Old or New is nil where it is unset. The
// contents of Secrets are not given.
type Change struct {
	Path string  `json:"path"`
	Old  *string `json:"old"`
	New  *string `json:"new"`
}

// Movement is a change in a stored object.
type Movement struct {
	Object string `json:"object"`
	// Against is the earlier revision that a new one is compared with.
	Against string   `json:"against,omitempty"`
	Diff    []Change `json:"diff"`
}

func (r *Result) present(p *plan, findings []check.Finding) (presented []Finding) {
	for _, f := range findings {
		out := Finding{
			Check: Check(f.Check), Summary: f.Summary, Pods: f.Pods, From: f.From, To: f.To,
			Step:  Step{Number: f.Step.Number, Text: f.Step.Text, File: p.story.File, Line: f.Step.Line},
			Write: presentWrite(f.Write), Changed: presentDiff(f.Changed), CarriedOut: presentWrite(f.CarriedOut),
			Diff: presentDiff(f.Diff), Along: presentDiff(f.Along), Notes: r.allShown(f.Notes), Reason: f.Reason,
			late: f.Late, rejected: f.Rejected,
		}
		if out.Check == Crash || out.Check == Expect {
			out.Summary = r.shown(out.Summary)
		}
		for _, key := range f.Objects {
			out.Objects = append(out.Objects, key.String())
		}
		for _, m := range f.Moved {
			moved := Movement{Object: m.Object.String(), Against: m.Against.Name, Diff: presentDiff(m.Diff)}
			out.Moved = append(out.Moved, moved)
		}
		presented = append(presented, out)
	}
	return presented
}

func presentWrite(e *history.Event) *Write {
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
	return &Write{r.Actor, string(r.Verb), r.Subresource, r.Key.String(), e.At.Truncate(time.Millisecond).String()}
}

// presentDiff takes changes in which the judge has hidden the values of Secrets.
func presentDiff(changes []fieldpath.Change) (diff []Change) {
	show := func(v fieldpath.Value) *string {
		if !v.Set {
			return nil
		}
		return &v.Text
	}
	for _, c := range changes {
		diff = append(diff, Change{c.Path, show(c.Old), show(c.New)})
	}
	return diff
}
