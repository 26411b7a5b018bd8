package report

import (
	"fmt"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/search"
)

type searchJSON struct {
	*search.Report
	// Error is why there was no search.
	Error string `json:"error,omitempty"`
}

// Search writes what a search found, or else the failure that kept it from running.
func (o *Output) Search(found *search.Report, failure error) error {
	if failure != nil {
		empty := &search.Report{Version: jsonVersion, Verdict: engine.Inconclusive, Findings: []search.Finding{}}
		return finish(o, searchJSON{empty, failure.Error()}, &Report{Verdict: empty.Verdict, Error: failure.Error()})
	}
	fmt.Fprintln(o, printable.Text(found.String()))
	return finish(o, searchJSON{Report: found}, &Report{Verdict: found.Verdict, Cases: []Case{ofSearch(found)}})
}
