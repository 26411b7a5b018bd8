package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"github.com/rollcheck/rollcheck/internal/base/writable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/search"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
)

// Report is the outcome of one command.
type Report struct {
	Verdict engine.Verdict
	// Error is why the command stopped early, if it did.
	Error string
	Cases []Case
}

// Case is a scenario's last run, or a search.
type Case struct {
	Name    string
	Verdict engine.Verdict
	// Summary is a line, and Text all that the terminal shows.
	Summary, Text string
	Rerun         string
	Findings      []Finding
	Doubts        []string
	Programs      []engine.Program
	// Asides are the notes, the waivers and whatever else does not change the verdict.
	Asides []string
	// Table and Plan are an upgrade's.
	Table    *engine.Table
	Plan     []engine.Effect
	Evidence []engine.Evidence
	// Chart is a run's, and Reached a search's.
	Chart   *Chart
	Reached []Situation
}

// Finding is one of a case's, with what led to it.
type Finding struct {
	finding.Finding
	Lead []Line
	// Rerun is set if it has a scenario of its own.
	Rerun string
}

// Situation counts the runs that reached it.
type Situation struct {
	Name string
	Runs int
}

// ofRun keeps nothing of a result's history but what is shown.
func ofRun(r *engine.Result, rerun string) Case {
	line := timeline.New(r.History)
	c := Case{
		Name: r.Scenario, Verdict: r.Verdict, Text: r.String(), Rerun: rerun, Doubts: engine.Folded(r.Doubts), Programs: r.Programs,
		Asides: r.Asides(), Table: r.Table(), Plan: r.Plan, Evidence: r.Evidence, Chart: newChart(line, r.Findings, r.Hide),
		Summary: fmt.Sprintf("%d pods, %d disruptions, %d faults, seed %d", r.Pods, r.Disruptions, r.Faults, r.Seed),
	}
	if c.Table != nil {
		// The table counts the pods, without those that the sequence itself removes.
		c.Summary = ""
	}
	c.Summary = strings.TrimSpace(c.Summary + " " + r.Watch())
	for _, f := range r.Findings {
		c.Findings = append(c.Findings, Finding{Finding: f, Lead: leadTo(line, f)})
	}
	return c
}

// ofSearch is the one case of `fuzz` or `merge`.
func ofSearch(r *search.Report) Case {
	c := Case{Name: "search", Verdict: r.Verdict, Text: r.String(), Doubts: r.Doubts, Programs: r.Programs, Summary: fmt.Sprintf("%d runs in %.0f s", r.Runs, r.Seconds)}
	for _, f := range r.Findings {
		c.Findings = append(c.Findings, Finding{Finding: f.Finding, Rerun: cmp.Or(f.Rerun, f.Scenario)})
	}
	for _, name := range coverage.Situations() {
		c.Reached = append(c.Reached, Situation{name, r.Reached[name]})
	}
	return c
}

// formats are by a file's extension.
var formats = map[string]func(*Report, io.Writer) error{".html": (*Report).html, ".xml": (*Report).junit, ".md": (*Report).markdown}

// Check finds, before a long run, what would keep Write from working.
func Check(files []string) error {
	for _, file := range files {
		if formats[strings.ToLower(filepath.Ext(file))] == nil {
			return fmt.Errorf("the report %s must end in one of %s", file, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
		}
		if err := writable.Check(file); err != nil {
			return fmt.Errorf("the report %w", err)
		}
	}
	return nil
}

// Write writes each file whole, or leaves it as it was.
func (r *Report) Write(files []string) error {
	if err := Check(files); err != nil {
		return err
	}
	var errs []error
	for _, file := range files {
		var text bytes.Buffer
		err := formats[strings.ToLower(filepath.Ext(file))](r, &text)
		if err == nil {
			err = atomicwriter.WriteFile(file, text.Bytes(), 0o644)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
