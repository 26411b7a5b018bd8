package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/strict"
	"github.com/rollcheck/rollcheck/sim"
)

// report is the outcome of a command, and its JSON form.
type report struct {
	// Version is that of this format.
	Version   int              `json:"version"`
	Verdict   sim.Verdict      `json:"verdict"`
	Runs      int              `json:"runs"`
	Findings  []reportFinding  `json:"findings"`
	Scenarios []reportScenario `json:"scenarios"`
	// Error is why the command stopped early.
	Error string `json:"error,omitempty"`

	text, json io.Writer
	verdicts   map[sim.Verdict]int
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

// withReport has run fill a report. Text goes to standard error when standard
// output is for JSON.
func withReport(cmd *cobra.Command, output string, run func(*report) error) error {
	if err := strict.OneOf("output", output, "text", "json"); err != nil {
		return err
	}
	r := &report{Version: 1, Findings: []reportFinding{}, Scenarios: []reportScenario{}, text: cmd.OutOrStdout(), verdicts: map[sim.Verdict]int{}}
	if output == "json" {
		r.text, r.json = cmd.ErrOrStderr(), cmd.OutOrStdout()
	}
	return r.finish(run(r))
}

func (r *report) add(last *sim.Result, runs int, rerun string) {
	r.Runs += runs
	r.verdicts[last.Verdict]++
	if r.json != nil {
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
	fmt.Fprintln(r.text, strings.TrimSpace(fmt.Sprintf("%-4s  %-34s %s", label, last.Scenario, what)))
	if details != "" {
		fmt.Fprintln(r.text, details)
	}
	if last.Verdict != sim.Passed && rerun != "" {
		fmt.Fprintf(r.text, "\n  rerun: %s\n\n", rerun)
	}
}

// finish prints the end of the report, and returns the command's error.
func (r *report) finish(failure error) error {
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
	if r.json == nil {
		return status
	}
	encoder := json.NewEncoder(r.json)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(r); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return status
}
