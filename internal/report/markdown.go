package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rollcheck/rollcheck/internal/plain"
	"github.com/rollcheck/rollcheck/sim"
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
	for _, c := range r.Cases {
		if c.Verdict != sim.Passed || len(r.Cases) == 1 {
			fmt.Fprintf(&b, "\n### %s\n\n%s", inline(c.Name), block(c.details()))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// CommonMark lets a backslash escape any ASCII punctuation.
var punctuation = regexp.MustCompile(`[[:punct:]]`)

func inline(text string) string { return punctuation.ReplaceAllString(plain.Line(text), `\$0`) }

// block has a fence that the text cannot close.
func block(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fmt.Sprintf("%stext\n%s\n%s\n", fence, plain.Text(text), fence)
}
