package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// objectsShown is how many objects a line of proof names.
const objectsShown = 4

// String reports the run: its verdict, then each finding as a review comment.
func (r *Result) String() string {
	heading := fmt.Sprintf("%s: %s (seed %d; %d pods, %d disruptions, %d faults)", printable.Line(r.Scenario), r.Verdict, r.Seed, r.Pods, r.Disruptions, r.Faults)
	heading = strings.TrimSpace(heading + " " + r.Watch())
	return strings.TrimSuffix(heading+"\n"+r.Details(), "\n")
}

// Watch says for the verdict's line how long each release was watched, if that was on the
// wall clock, and so not for long. Otherwise it is empty.
func (r *Result) Watch() string {
	if r.Clock != WallClock || len(r.Programs) == 0 {
		return ""
	}
	var times []string
	for _, program := range r.Programs {
		times = append(times, program.Release+" for "+program.Watched)
	}
	return printable.Line("(on the wall clock, watched " + strings.Join(times, ", ") + ")")
}

// Details is the report without its first line.
func (r *Result) Details() string {
	var sections []string
	if table := r.Table(); table != nil {
		sections = append(sections, table.String())
	}
	for _, f := range r.Findings {
		sections = append(sections, f.String())
	}
	for _, effect := range r.Plan {
		sections = append(sections, effect.String())
	}
	var b strings.Builder
	for _, section := range sections {
		fmt.Fprintf(&b, "\n%s\n", indent(section, "  "))
	}
	footnotes := r.footnotes()
	if len(sections) > 0 && len(footnotes) > 0 {
		b.WriteString("\n")
	}
	for _, footnote := range footnotes {
		fmt.Fprintln(&b, indent(footnote, "  "))
	}
	return printable.Text(strings.TrimSuffix(b.String(), "\n"))
}

// footnotes returns a line for all that is no finding.
func (r *Result) footnotes() (lines []string) {
	for _, doubt := range Folded(r.Doubts) {
		lines = append(lines, "inconclusive: "+doubt)
	}
	lines = slices.Concat(lines, r.Asides(), r.proofs())
	for _, program := range r.Programs {
		line := "ran: " + program.String()
		if r.Clock == SkippingClock {
			line += " on a clock that skips"
		}
		lines = append(lines, line)
	}
	return lines
}

// Asides returns a line for each thing to know that does not change the verdict.
func (r *Result) Asides() (lines []string) {
	for _, f := range r.Expected {
		lines = append(lines, "expected: "+f.Brief())
	}
	for _, f := range r.Waived {
		lines = append(lines, fmt.Sprintf("waived: %s (%s)", f.Brief(), f.Reason))
	}
	for _, f := range r.Accepted {
		lines = append(lines, "accepted: "+f.Brief())
	}
	for _, w := range r.UnusedWaivers {
		lines = append(lines, fmt.Sprintf("a waiver matched nothing: %s (%s)", w.Check, w.Reason))
	}
	for _, entry := range r.Stale {
		lines = append(lines, "accepted, but no longer found: "+entry)
	}
	for _, note := range Folded(r.Notes) {
		lines = append(lines, "note: "+note)
	}
	for _, skipped := range r.NotChecked {
		lines = append(lines, "not checked: "+skipped)
	}
	if r.Replay != nil && r.Replay.Difference != "" {
		lines = append(lines, fmt.Sprintf("%d of %d runs reproduced this; they do not repeat exactly: %s",
			r.Replay.Reproduced, r.Replay.Runs, r.Replay.Difference))
	}
	return lines
}

// Folded shortens a list in which many texts differ only in names and numbers, as when one
// refusal is met for each of many objects. The first of them then stands for the rest.
// A text that comes again is shown once.
func Folded(texts []string) (shown []string) {
	const mostAlike = 4
	var distinct []string
	alike, met := map[string]int{}, map[string]bool{}
	for _, text := range texts {
		if !met[text] {
			met[text], distinct = true, append(distinct, text)
			alike[finding.General(text)]++
		}
	}
	seen := map[string]bool{}
	for _, text := range distinct {
		form := finding.General(text)
		switch {
		case alike[form] <= mostAlike:
			shown = append(shown, text)
		case !seen[form]:
			seen[form] = true
			shown = append(shown, fmt.Sprintf("%s\n  and %d more like it, which --output json lists", text, alike[form]-1))
		}
	}
	return shown
}

// proofWords say what a release did, for each sort of proof but the plainest.
var proofWords = []struct {
	proof evidence.Proof
	words string
}{
	{evidence.Edited, "carried out an edit of"},
	{evidence.Repaired, "replaced a deleted part of"},
	{evidence.Unprompted, "of its own accord changed the pods of"},
}

// Shown says what the release did to the object, or else why the object was not tested.
func (e Evidence) Shown() string {
	if e.NotTested != "" {
		return "not tested: " + e.NotTested
	}
	switch evidence.Proof(e.Proof) {
	case evidence.Created:
		return "gave it its pods"
	case evidence.Edited:
		return "carried out an edit of it"
	case evidence.Repaired:
		return "replaced a deleted part of it"
	case evidence.Unprompted:
		return "changed its pods of its own accord"
	}
	return "nothing, since Kubernetes itself looks after it"
}

// proofs says how each release showed that it acts on the objects that it took over.
func (r *Result) proofs() (lines []string) {
	for _, program := range r.Programs {
		for _, sort := range proofWords {
			var objects []string
			seen := map[string]bool{}
			for _, e := range r.Evidence {
				if e.Release == program.Release && e.Proof == string(sort.proof) && !seen[e.Object] {
					seen[e.Object] = true
					objects = append(objects, e.Object)
				}
			}
			if len(objects) > 0 {
				lines = append(lines, fmt.Sprintf("proof: %s %s %s", program.Release, sort.words, strings.Join(printable.First(objects, objectsShown, strings.Clone), ", ")))
			}
		}
	}
	return lines
}

func indent(text, by string) string { return by + strings.ReplaceAll(text, "\n", "\n"+by) }
