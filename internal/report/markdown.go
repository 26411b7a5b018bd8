package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// How much a summary shows. The page and the JSON have it all.
const (
	// mostBytes is within GitHub's limit on a comment, of 65,536 characters.
	mostBytes    = 60_000
	namesShown   = 8
	changesShown = 10
	linesShown   = 30
)

// markdown writes a summary for a job or a pull request. Among several cases, one that passed
// gets only a row, unless it has an upgrade's table.
func (r *Report) markdown(w io.Writer) error {
	paragraphs := []markdown{"## rollcheck: " + prose(string(r.Verdict))}
	if r.Error != "" {
		paragraphs = append(paragraphs, block(r.Error))
	}
	if len(r.Cases) > 1 {
		paragraphs = append(paragraphs, r.overview())
	}
	for _, c := range r.Cases {
		if c.Verdict != engine.Passed || c.Table != nil || len(r.Cases) == 1 {
			paragraphs = append(paragraphs, c.paragraphs()...)
		}
	}
	if programs := r.programs(); len(programs) > 0 {
		paragraphs = append(paragraphs, "What ran:", list(first(programs, linesShown, prose)))
	}
	_, err := fmt.Fprintln(w, join(within(mostBytes, paragraphs), "\n\n"))
	return err
}

func within(room int, paragraphs []markdown) []markdown {
	for i, p := range paragraphs {
		room -= len(p) + len("\n\n")
		if room < 0 {
			return append(paragraphs[:i:i], "The rest is too long for a comment. `--report FILE.html` has it all.")
		}
	}
	return paragraphs
}

func (r *Report) overview() markdown {
	var rows []markdown
	for _, c := range r.Cases {
		rows = append(rows, row(prose(string(c.Verdict)), prose(c.Name), prose(c.Summary)))
	}
	return table([]markdown{"Verdict", "Of", ""}, rows)
}

// programs describes each that ran in any case.
func (r *Report) programs() (all []string) {
	for _, c := range r.Cases {
		for _, program := range c.Programs {
			if len(r.Cases) > 1 {
				program.Watched = ""
			}
			if !slices.Contains(all, program.String()) {
				all = append(all, program.String())
			}
		}
	}
	return all
}

func (c Case) paragraphs() []markdown {
	all := []markdown{"### " + prose(c.Name+": "+string(c.Verdict))}
	if c.Summary != "" {
		all = append(all, prose(c.Summary))
	}
	if c.Table != nil {
		all = append(all, switchTable(c.Table.Abridged()))
	}
	for _, effect := range c.Plan {
		all = append(all, "**Plan:** "+prose(effect.Headline()))
		if len(effect.Causes) > 0 {
			all = append(all, causeTable(effect.Causes))
		}
	}
	if len(c.Doubts) > 0 {
		all = append(all, "**Inconclusive:**", list(first(c.Doubts, linesShown, prose)))
	}
	for _, f := range c.Findings {
		all = append(all, f.paragraphs()...)
	}
	if len(c.Asides) > 0 {
		all = append(all, "**Notes:**", list(first(c.Asides, linesShown, prose)))
	}
	if len(c.Evidence) > 0 {
		all = append(all, folded("Evidence that each release acted on each object", evidenceTable(c.Evidence)))
	}
	if len(c.Reached) > 0 {
		all = append(all, folded("What the search reached", reachedTable(c.Reached)), folded("As text", block(c.Text)))
	}
	if c.Verdict != engine.Passed && c.Rerun != "" {
		all = append(all, "To run it again:", block(c.Rerun))
	}
	return all
}

func switchTable(t *engine.Table) markdown {
	headings := append([]markdown{"Pods restarted"}, first(t.Headings, len(t.Headings), prose)...)
	var rows []markdown
	for _, r := range t.Rows {
		cells := []markdown{prose(r.Object)}
		for _, tally := range r.Cells {
			cell := markdown(tally.String())
			if tally.Restarted > 0 || tally.NotTested {
				cell = "**" + cell + "**"
			}
			cells = append(cells, cell)
		}
		rows = append(rows, row(cells...))
	}
	return table(headings, rows)
}

func causeTable(causes []engine.Cause) markdown {
	return table([]markdown{"Pods", "Why", "When", "Objects"}, first(causes, linesShown, func(c engine.Cause) markdown {
		fields := first(c.Diff, namesShown, func(change finding.Change) markdown { return code(change.Path) })
		objects := first(c.Objects, namesShown, func(r engine.Restart) markdown { return prose(r.String()) })
		why := append([]markdown{prose(c.Why)}, fields...)
		return row(prose(fmt.Sprint(c.Pods)), join(why, "<br>"), prose(c.When), join(objects, "<br>"))
	}))
}

func evidenceTable(evidence []engine.Evidence) markdown {
	return table([]markdown{"Release", "Object", "What it did"}, first(evidence, linesShown, func(e engine.Evidence) markdown {
		return row(prose(e.Release), prose(e.Object), prose(e.Shown()))
	}))
}

func reachedTable(situations []Situation) markdown {
	return table([]markdown{"Runs", "Reached"}, first(situations, len(situations), func(s Situation) markdown {
		return row(prose(fmt.Sprint(s.Runs)), prose(s.Name))
	}))
}

func (f Finding) paragraphs() []markdown {
	all := []markdown{"#### " + prose(fmt.Sprintf("%s: %s", f.Check, f.Summary)), list(f.facts())}
	if len(f.Diff) > 0 {
		all = append(all, diffTable(f.Diff))
	}
	var more []markdown
	section := func(heading markdown, changes []finding.Change) {
		if len(changes) > 0 {
			more = append(more, heading+":", diffTable(changes))
		}
	}
	section("What the write changed", f.Changed)
	section("What came along, and is not the cause", f.Along)
	for _, m := range f.Moved[:min(len(f.Moved), namesShown)] {
		heading := code(m.Object)
		if m.Against != "" {
			heading += ", against " + code(m.Against)
		}
		section(heading, m.Diff)
	}
	if len(more) > 0 {
		all = append(all, folded("What else changed", more...))
	}
	return all
}

func (f Finding) facts() (facts []markdown) {
	add := func(label markdown, values ...markdown) {
		if len(values) > 0 {
			facts = append(facts, "**"+label+":** "+join(values, ", "))
		}
	}
	add("Objects", first(f.Objects, namesShown, code)...)
	add("Pods", first(f.Pods, namesShown, code)...)
	add("After", prose(f.Step.String()))
	if f.Delay != "" {
		add("When", prose(f.Delay+" later"))
	}
	if f.From != "" {
		add("Switch", prose(f.From+" → "+f.To))
	}
	if f.Write != nil {
		add("Write", prose(f.Write.String()))
	}
	if f.CarriedOut != nil {
		add("Then", prose(f.CarriedOut.String()))
	}
	for _, note := range f.Notes {
		add("Note", prose(note))
	}
	if f.Rerun != "" {
		add("Rerun", code(f.Rerun))
	}
	return facts
}

func diffTable(changes []finding.Change) markdown {
	return table([]markdown{"Field", "Before", "After"}, first(changes, changesShown, func(c finding.Change) markdown {
		before, after := c.Shown()
		return row(code(c.Path), code(before), code(after))
	}))
}
