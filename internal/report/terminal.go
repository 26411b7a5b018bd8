package report

import (
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"

	"github.com/rollcheck/rollcheck/internal/judge/check"
)

var colours = []struct {
	pattern *regexp.Regexp
	code    string
}{
	{regexp.MustCompile(`(?m)^(ok|passed:) `), "32"},
	{regexp.MustCompile(`(?m)^(FAIL|findings:) `), "1;31"},
	{regexp.MustCompile(`(?m)^(\?\?\?\?| *inconclusive:) `), "33"},
	{regexp.MustCompile(`(?m)^( *(?:expect|` + strings.Join(check.Names(), "|") + `):) `), "1"},
}

// terminal colours the verdicts and checks in a report's text.
type terminal struct{ io.Writer }

// coloured leaves a pipe or a file as it is. See https://no-color.org.
func coloured(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		return terminal{w}
	}
	return w
}

// Write takes whole lines.
func (t terminal) Write(p []byte) (int, error) {
	text := p
	for _, c := range colours {
		text = c.pattern.ReplaceAll(text, []byte("\x1b["+c.code+"m$1\x1b[0m "))
	}
	if _, err := t.Writer.Write(text); err != nil {
		return 0, err
	}
	return len(p), nil
}
