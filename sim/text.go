package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// How much of a finding its text shows. The fields have it all.
const (
	podsShown      = 12
	objectsShown   = 4
	changesShown   = 10
	movementsShown = 3
	valueShown     = 100
)

// String reports the run: its verdict, then each finding as a review comment.
func (r *Result) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s (seed %d; %d pods, %d disruptions, %d faults)\n", printable.Line(r.Scenario), r.Verdict, r.Seed, r.Pods, r.Disruptions, r.Faults)
	if len(r.Switches) > 0 {
		fmt.Fprintf(&b, "\n%s\n", indent(table(r.Switches), "  "))
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "\n%s\n", indent(f.String(), "  "))
	}
	var notes []string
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
		notes = append(notes, "ran: "+program.String())
	}
	if len(r.Findings)+len(r.Switches) > 0 && len(notes) > 0 {
		b.WriteString("\n")
	}
	for _, note := range notes {
		fmt.Fprintln(&b, indent(note, "  "))
	}
	return printable.Text(strings.TrimSuffix(b.String(), "\n"))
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
				lines = append(lines, fmt.Sprintf("proof: %s %s %s", program.Release, sort.words, strings.Join(first(objects, objectsShown, strings.Clone), ", ")))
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

// String reads as a review comment: what happened, to which pods, after which
// step, by whose write, and in which fields.
func (f Finding) String() string {
	lines := []string{fmt.Sprintf("%s: %s", f.Check, f.Summary)}
	row := func(label string, values ...string) {
		for _, value := range values {
			lines, label = append(lines, fmt.Sprintf("  %-7s %s", label, value)), ""
		}
	}
	if len(f.Objects) > 0 {
		row("object", strings.Join(f.Objects, ", "))
	}
	if len(f.Pods) > 0 {
		row("pods", strings.Join(first(f.Pods, podsShown, func(name string) string { return strings.TrimPrefix(name, "default/") }), ", "))
	}
	row("after", f.Step.String())
	if f.From != "" && f.Step.Line == 0 {
		row("switch", f.From+" → "+f.To)
	}
	if f.Write != nil {
		row("write", strings.Join(append([]string{f.Write.String()}, first(f.Changed, changesShown, Change.String)...), underHeading))
	}
	if f.CarriedOut != nil {
		row("then", f.CarriedOut.String())
	}
	row("diff", first(f.Diff, changesShown, Change.String)...)
	row("along", first(f.Along, changesShown, Change.String)...)
	row("moved", first(f.Moved, movementsShown, Movement.String)...)
	row("note", f.Notes...)
	return printable.Text(strings.Join(lines, "\n"))
}

// underHeading starts a line of the fields under a write or an object.
const underHeading = "\n            "

// brief is a finding in one line.
func (f Finding) brief() string {
	text := fmt.Sprintf("%s: %s", f.Check, f.Summary)
	if len(f.Objects) > 0 {
		text += "; " + strings.Join(first(f.Objects, objectsShown, strings.Clone), ", ")
	}
	if len(f.Diff) > 0 {
		text += "; " + f.Diff[0].String()
	}
	return text + "; after " + f.Step.String()
}

func (s Step) String() string {
	switch {
	case s.Text == step.Heal{}.String():
		return "the last step, with all faults ended"
	case s.Line == 0:
		return fmt.Sprintf("step %d, %s", s.Number, s.Text)
	}
	return fmt.Sprintf("step %d, %s (%s:%d)", s.Number, s.Text, s.File, s.Line)
}

func (w Write) String() string {
	object := w.Object
	if w.Subresource != "" {
		object = w.Subresource + " of " + object
	}
	return fmt.Sprintf("%s %s, by %s at %s", w.Verb, object, w.Actor, w.At)
}

// String shows long values from just before the place where they differ.
func (c Change) String() string {
	from := 0
	if c.Old != nil && c.New != nil {
		old, now := []rune(*c.Old), []rune(*c.New)
		same := 0
		for same < min(len(old), len(now)) && old[same] == now[same] {
			same++
		}
		if max(len(old), len(now)) > valueShown {
			from = max(same-valueShown/4, 0)
		}
	}
	return c.Path + ": " + shown(c.Old, from) + " → " + shown(c.New, from)
}

func (m Movement) String() string {
	heading := m.Object
	if m.Against != "" {
		heading += ", against " + m.Against
	}
	return strings.Join(append([]string{heading}, first(m.Diff, changesShown, Change.String)...), underHeading)
}

// shown keeps a value to one short line, and lets no control character out.
func shown(value *string, from int) string {
	if value == nil {
		return "(unset)"
	}
	runes := []rune(*value)
	text := string(runes[from:min(from+valueShown, len(runes))])
	if from > 0 {
		text = "…" + text
	}
	if len(runes) > from+valueShown {
		text += "…"
	}
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func first[T any](items []T, n int, text func(T) string) (texts []string) {
	for _, item := range items[:min(len(items), n)] {
		texts = append(texts, text(item))
	}
	if len(items) > n {
		texts = append(texts, fmt.Sprint("and ", len(items)-n, " more"))
	}
	return texts
}

func indent(text, by string) string { return by + strings.ReplaceAll(text, "\n", "\n"+by) }
