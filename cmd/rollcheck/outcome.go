package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/sim"
)

// outcome is that of a command that runs scenarios, and its JSON form.
type outcome struct {
	// Version is that of this format.
	Version   int              `json:"version"`
	Verdict   sim.Verdict      `json:"verdict"`
	Runs      int              `json:"runs"`
	Findings  []reportFinding  `json:"findings"`
	Scenarios []reportScenario `json:"scenarios"`
	// Error is why the command stopped early.
	Error string `json:"error,omitempty"`

	output   *outputFlags
	text     io.Writer
	page     report.Report
	verdicts map[sim.Verdict]int
}

type reportFinding struct {
	sim.Finding
	Scenario string `json:"scenario"`
	Rerun    string `json:"rerun"`
}

// reportScenario is a scenario's last run.
type reportScenario struct {
	*sim.Result
	Runs int    `json:"runs"`
	Hash string `json:"hash"`
}

// withOutcome has run fill one, and reports it.
func withOutcome(cmd *cobra.Command, output *outputFlags, run func(*outcome) error) error {
	text, err := output.open(cmd)
	if err != nil {
		return err
	}
	r := &outcome{Version: 1, Findings: []reportFinding{}, Scenarios: []reportScenario{}, output: output, text: text, verdicts: map[sim.Verdict]int{}}
	status := r.finish(run(r))
	r.page.Verdict, r.page.Error = r.Verdict, r.Error
	return output.finish(cmd, r, &r.page, status)
}

func (r *outcome) add(last *sim.Result, runs int, rerun string) {
	r.Runs += runs
	r.verdicts[last.Verdict]++
	if len(r.output.files) > 0 {
		r.page.Cases = append(r.page.Cases, report.OfRun(last, rerun))
	}
	if r.output.format == "json" {
		r.Scenarios = append(r.Scenarios, reportScenario{last, runs, last.Hash()})
	}
	for _, f := range last.Findings {
		r.Findings = append(r.Findings, reportFinding{f, last.Scenario, rerun})
	}
	_, details, _ := strings.Cut(last.String(), "\n")
	label := map[sim.Verdict]string{sim.Passed: "ok", sim.Findings: "FAIL", sim.Inconclusive: "????"}[last.Verdict]
	what := fmt.Sprintf("%d pods, %d disruptions", last.Pods, last.Disruptions)
	switch {
	case len(last.Switches) > 0:
		// The table counts them, without those that the sequence itself removes.
		what = ""
	case last.Verdict == sim.Passed && runs > 1:
		what = fmt.Sprint(runs, " seeds")
	case last.Seed != 0:
		what += fmt.Sprintf(", %d faults, seed %d", last.Faults, last.Seed)
	}
	fmt.Fprintln(r.text, strings.TrimSpace(fmt.Sprintf("%-4s  %-34s %s", label, printable.Line(last.Scenario), what)))
	if details != "" {
		fmt.Fprintln(r.text, details)
	}
	if last.Verdict != sim.Passed && rerun != "" {
		fmt.Fprintf(r.text, "\n  rerun: %s\n\n", printable.Line(rerun))
	}
}

// finish prints the end of the report, and returns the command's error.
func (r *outcome) finish(failure error) error {
	var status error
	switch r.Verdict = sim.Passed; {
	case r.verdicts[sim.Findings] > 0:
		r.Verdict, status = sim.Findings, exitFindings
	case r.verdicts[sim.Inconclusive] > 0 || failure != nil:
		r.Verdict, status = sim.Inconclusive, exitInconclusive
	}
	if errors.Is(failure, context.Canceled) {
		failure = errInterrupted
	}
	if failure != nil {
		r.Error, status = failure.Error(), fmt.Errorf("%s: %w", r.Verdict, failure)
	} else {
		fmt.Fprintf(r.text, "%d passed, %d with findings, %d inconclusive\n",
			r.verdicts[sim.Passed], r.verdicts[sim.Findings], r.verdicts[sim.Inconclusive])
	}
	return status
}
