package finding

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
)

// How much of a finding its text shows. The fields have it all.
const (
	podsShown      = 12
	objectsShown   = 4
	changesShown   = 10
	movementsShown = 3
	valueShown     = 100
)

// String reads as a review comment: what happened, to which pods, after which
// step, by whose write, and in which fields.
func (f Finding) String() string {
	lines := []string{fmt.Sprintf("%s: %s", f.Check, f.Summary)}
	row := func(label string, values ...string) {
		for _, value := range values {
			lines = append(lines, fmt.Sprintf("  %-7s %s", label, value))
			label = ""
		}
	}
	if len(f.Objects) > 0 {
		row("object", strings.Join(printable.First(f.Objects, podsShown, strings.Clone), ", "))
	}
	if len(f.Pods) > 0 {
		row("pods", strings.Join(printable.First(f.Pods, podsShown, func(name string) string { return strings.TrimPrefix(name, "default/") }), ", "))
	}
	row("after", f.Step.String())
	if f.Delay != "" {
		row("when", f.Delay+" later")
	}
	if f.From != "" && f.Step.Line == 0 {
		row("switch", f.From+" → "+f.To)
	}
	if f.Write != nil {
		row("write", strings.Join(append([]string{f.Write.String()}, printable.First(f.Changed, changesShown, Change.String)...), underHeading))
	}
	if f.CarriedOut != nil {
		row("then", f.CarriedOut.String())
	}
	row("diff", printable.First(f.Diff, changesShown, Change.String)...)
	row("along", printable.First(f.Along, changesShown, Change.String)...)
	row("moved", printable.First(f.Moved, movementsShown, Movement.String)...)
	row("note", f.Notes...)
	return printable.Text(strings.Join(lines, "\n"))
}

// underHeading starts a line of the fields under a write or an object.
const underHeading = "\n            "

// Brief is a finding in one line.
func (f Finding) Brief() string {
	text := fmt.Sprintf("%s: %s", f.Check, f.Summary)
	if len(f.Objects) > 0 {
		text += "; " + strings.Join(printable.First(f.Objects, objectsShown, strings.Clone), ", ")
	}
	if len(f.Diff) > 0 {
		text += "; " + f.Diff[0].String()
	}
	return text + "; " + strings.TrimSpace(f.Delay+" after ") + " " + f.Step.String()
}

func (s Step) String() string {
	switch {
	case s.Kind == history.HealStep:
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

func (c Change) String() string {
	before, after := c.Shown()
	return c.Path + ": " + before + " → " + after
}

// Shown returns both values, and of long ones the part from just before they differ.
func (c Change) Shown() (before, after string) {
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
	return shown(c.Old, from), shown(c.New, from)
}

func (m Movement) String() string {
	heading := m.Object
	if m.Against != "" {
		heading += ", against " + m.Against
	}
	return strings.Join(append([]string{heading}, printable.First(m.Diff, changesShown, Change.String)...), underHeading)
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
