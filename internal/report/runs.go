package report

import (
	"fmt"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Runs is the outcome of a command that runs scenarios.
type Runs struct {
	*Output
	form     RunsJSON
	cases    []Case
	verdicts map[engine.Verdict]int
}

// RunsJSON is its JSON form.
type RunsJSON struct {
	Version   int            `json:"version"`
	Verdict   engine.Verdict `json:"verdict"`
	Runs      int            `json:"runs"`
	Findings  []findingJSON  `json:"findings"`
	Scenarios []scenarioJSON `json:"scenarios"`
	// Error is why the command stopped early.
	Error string `json:"error,omitempty"`
}

type findingJSON struct {
	finding.Finding
	Scenario string `json:"scenario"`
	Rerun    string `json:"rerun"`
}

// scenarioJSON is a scenario's last run.
type scenarioJSON struct {
	*engine.Result
	Runs int    `json:"runs"`
	Hash string `json:"hash"`
}

// Runs begins such an outcome.
func (o *Output) Runs() *Runs {
	return &Runs{
		Output: o, verdicts: map[engine.Verdict]int{},
		form: RunsJSON{Version: jsonVersion, Findings: []findingJSON{}, Scenarios: []scenarioJSON{}},
	}
}

// Add prints a scenario's last run, of so many. rerun is the command that repeats it.
func (r *Runs) Add(last *engine.Result, runs int, rerun string) {
	r.form.Runs += runs
	r.verdicts[last.Verdict]++
	// Each of these costs time or memory, so it is kept only if it is to be written.
	if len(r.files) > 0 {
		r.cases = append(r.cases, ofRun(last, rerun))
	}
	if r.json != nil {
		r.form.Scenarios = append(r.form.Scenarios, scenarioJSON{last, runs, last.Hash()})
	}
	for _, f := range last.Findings {
		r.form.Findings = append(r.form.Findings, findingJSON{f, last.Scenario, rerun})
	}

	fmt.Fprintln(r, headline(last, runs))
	if details := last.Details(); details != "" {
		fmt.Fprintln(r, details)
	}
	if last.Verdict != engine.Passed && rerun != "" {
		fmt.Fprintf(r, "\n  rerun: %s\n\n", printable.Line(rerun))
	}
}

var labels = map[engine.Verdict]string{engine.Passed: "ok", engine.Findings: "FAIL", engine.Inconclusive: "????"}

func headline(last *engine.Result, runs int) string {
	what := fmt.Sprintf("%d pods, %d disruptions", last.Pods, last.Disruptions)
	switch {
	case len(last.Switches) > 0:
		// The table counts them, without those that the sequence itself removes.
		what = ""
	case last.Verdict == engine.Passed && runs > 1:
		what = fmt.Sprint(runs, " seeds")
	case last.Seed != 0:
		what += fmt.Sprintf(", %d faults, seed %d", last.Faults, last.Seed)
	}
	what = strings.TrimSpace(what + " " + last.Watch())
	return strings.TrimSpace(fmt.Sprintf("%-4s  %-34s %s", labels[last.Verdict], printable.Line(last.Scenario), what))
}

// Finish writes the rest, and returns the verdict on it all. failure is why the command
// stopped early, if it did.
func (r *Runs) Finish(failure error) (engine.Verdict, error) {
	switch {
	case r.verdicts[engine.Findings] > 0:
		r.form.Verdict = engine.Findings
	case r.verdicts[engine.Inconclusive] > 0 || failure != nil:
		r.form.Verdict = engine.Inconclusive
	default:
		r.form.Verdict = engine.Passed
	}
	if failure != nil {
		r.form.Error = failure.Error()
	} else {
		fmt.Fprintf(r, "%d passed, %d with findings, %d inconclusive\n",
			r.verdicts[engine.Passed], r.verdicts[engine.Findings], r.verdicts[engine.Inconclusive])
	}
	return r.form.Verdict, finish(r.Output, r.form, &Report{Verdict: r.form.Verdict, Error: r.form.Error, Cases: r.cases})
}
