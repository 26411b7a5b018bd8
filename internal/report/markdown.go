package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/engine"
)

// markdown has a row for each case, and the text of those that did not pass.
func (r *Report) markdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## rollcheck: %s\n\n", r.Verdict)
	if r.Error != "" {
		b.WriteString(block(r.Error))
	}
	if len(r.Cases) > 0 {
		b.WriteString("| Verdict | Of | |\n|---|---|---|\n")
	}
	for _, c := range r.Cases {
		fmt.Fprintf(&b, "| %s | %s | %s |\n", c.Verdict, inline(c.Name), c.Summary)
	}
	// The text of a case that passed is left out, and with it what ran.
	if programs := r.programs(); len(programs) > 0 {
		b.WriteString("\nWhat ran:\n\n")
		for _, program := range programs {
			fmt.Fprintf(&b, "- %s\n", inline(program.String()))
		}
	}
	for _, c := range r.Cases {
		if c.Verdict != engine.Passed || len(r.Cases) == 1 {
			fmt.Fprintf(&b, "\n### %s\n\n%s", inline(c.Name), block(c.details()))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// programs returns each that ran in any case.
func (r *Report) programs() (all []engine.Program) {
	for _, c := range r.Cases {
		for _, program := range c.Programs {
			program.Watched = ""
			if !slices.Contains(all, program) {
				all = append(all, program)
			}
		}
	}
	return all
}

// CommonMark lets a backslash escape any ASCII punctuation.
var punctuation = regexp.MustCompile(`[[:punct:]]`)

func inline(text string) string { return punctuation.ReplaceAllString(printable.Line(text), `\$0`) }

// block has a fence that the text cannot close.
func block(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fmt.Sprintf("%stext\n%s\n%s\n", fence, printable.Text(text), fence)
}
