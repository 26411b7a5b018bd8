package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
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
	var b strings.Builder
	if len(r.Switches) > 0 {
		fmt.Fprintf(&b, "\n%s\n", indent(table(r.Switches), "  "))
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "\n%s\n", indent(f.String(), "  "))
	}
	notes := r.footnotes()
	if len(r.Findings)+len(r.Switches) > 0 && len(notes) > 0 {
		b.WriteString("\n")
	}
	for _, note := range notes {
		fmt.Fprintln(&b, indent(note, "  "))
	}
	return printable.Text(strings.TrimSuffix(b.String(), "\n"))
}

// footnotes returns a line for all that is no finding.
func (r *Result) footnotes() (notes []string) {
	for _, doubt := range r.Doubts {
		notes = append(notes, "inconclusive: "+doubt)
	}
	for _, f := range r.Expected {
		notes = append(notes, fmt.Sprintf("expected: %s: %s", f.Check, f.Summary))
	}
	for _, f := range r.Waived {
		notes = append(notes, fmt.Sprintf("waived: %s: %s (%s)", f.Check, f.Summary, f.Reason))
	}
	for _, w := range r.UnusedWaivers {
		notes = append(notes, fmt.Sprintf("a waiver matched nothing: %s (%s)", w.Check, w.Reason))
	}
	for _, note := range r.Notes {
		notes = append(notes, "note: "+note)
	}
	for _, skipped := range r.NotChecked {
		notes = append(notes, "not checked: "+skipped)
	}
	if r.Replay != nil && r.Replay.Difference != "" {
		notes = append(notes, fmt.Sprintf("%d of %d runs reproduced this; they do not repeat exactly: %s",
			r.Replay.Reproduced, r.Replay.Runs, r.Replay.Difference))
	}
	notes = append(notes, r.proofs()...)
	for _, program := range r.Programs {
		line := "ran: " + program.String()
		if r.Clock == SkippingClock {
			line += " on a clock that skips"
		}
		notes = append(notes, line)
	}
	return notes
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

// proofs says how each release showed that it acts on the objects that it took over.
func (r *Result) proofs() (lines []string) {
	for _, program := range r.Programs {
		for _, sort := range proofWords {
			var objects []string
			for _, e := range r.Evidence {
				if e.Release == program.Release && e.Proof == string(sort.proof) && !slices.Contains(objects, e.Object) {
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

func (t Tally) String() string {
	if t.NotTested && t.Restarted == 0 {
		return "not tested"
	}
	return fmt.Sprintf("%d of %d", t.Restarted, t.Pods)
}

// table has a column for each switch, and a row for each object.
func table(switches []Switch) string {
	rows, objects := [][]string{{"pods restarted"}}, []string{""}
	for i, s := range switches {
		heading := cmp.Or(s.From, "stored state") + " → " + s.To
		if s.From == s.To {
			heading = "restart of " + s.To
		}
		rows[0] = append(rows[0], heading)
		for _, t := range s.Objects {
			if !slices.Contains(objects, t.Object) {
				objects = append(objects, t.Object)
				rows = append(rows, append([]string{t.Object}, slices.Repeat([]string{"-"}, len(switches))...))
			}
			rows[slices.Index(objects, t.Object)][1+i] = t.String()
		}
	}
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // A Builder takes everything.
	return strings.TrimSuffix(b.String(), "\n")
}

func indent(text, by string) string { return by + strings.ReplaceAll(text, "\n", "\n"+by) }
