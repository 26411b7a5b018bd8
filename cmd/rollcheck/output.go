package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/internal/search"
)

// outputFlags say where a command's outcome goes.
type outputFlags struct {
	format string
	files  []string
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.format, "output", "o", "text", "text or json")
	cmd.Flags().StringArrayVar(&f.files, "report", nil, "also write `FILE`: a page (.html), JUnit (.xml) or a summary (.md); repeats")
}

func (f *outputFlags) open(cmd *cobra.Command) (*report.Output, error) {
	// A reader that has seen enough, as head has, would otherwise end the process before it
	// has written its reports. Unlike ignoring the signal, this is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return report.Open(f.format, f.files, cmd.OutOrStdout(), cmd.ErrOrStderr())
}

// exitFor has a command's error for each verdict but Passed.
var exitFor = map[engine.Verdict]error{engine.Findings: exitFindings, engine.Inconclusive: exitInconclusive}

// reportRuns reports the scenarios that run adds, and returns the command's error.
func (f *outputFlags) reportRuns(cmd *cobra.Command, run func(*report.Runs) error) error {
	output, err := f.open(cmd)
	if err != nil {
		return err
	}
	runs := output.Runs()
	failure := run(runs)
	if errors.Is(failure, context.Canceled) {
		failure = errInterrupted
	}
	verdict, err := runs.Finish(failure)
	switch {
	case err != nil:
		return err
	case failure != nil:
		return fmt.Errorf("%s: %w", verdict, failure)
	}
	return exitFor[verdict]
}

// reportSearch reports what find returns, and returns the command's error.
func (f *outputFlags) reportSearch(cmd *cobra.Command, find func() (*search.Report, error)) error {
	output, err := f.open(cmd)
	if err != nil {
		return err
	}
	found, failure := find()
	if errors.Is(failure, search.ErrWorkerDone) {
		// The report is the parent's to write.
		return nil
	}
	if err := output.Search(found, failure); err != nil {
		return err
	}
	if failure != nil {
		return failure
	}
	return exitFor[found.Verdict]
}
