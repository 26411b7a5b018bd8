package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/internal/strict"
)

// outputFlags say where a command's outcome goes.
type outputFlags struct {
	format string
	files  []string
}

var outputFormats = []string{"text", "json"}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.format, "output", "o", "text", "text or json")
	cmd.Flags().StringArrayVar(&f.files, "report", nil, "also write `FILE`: a page (.html), JUnit (.xml) or a summary (.md); repeats")
}

// open returns where text goes: to standard error, when standard output is for JSON.
func (f *outputFlags) open(cmd *cobra.Command) (text io.Writer, err error) {
	if err := strict.OneOf("output", f.format, outputFormats...); err != nil {
		return nil, err
	}
	if text = cmd.OutOrStdout(); f.format == "json" {
		text = cmd.ErrOrStderr()
	}
	return coloured(text), report.Check(f.files)
}

// finish writes the JSON and the files. If that fails, so does the command.
func (f *outputFlags) finish(cmd *cobra.Command, printed any, page *report.Report, status error) error {
	if f.format == "json" {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(printed); err != nil {
			return fmt.Errorf("writing the report: %w", err)
		}
	}
	if err := page.Write(f.files); err != nil {
		return err
	}
	return status
}
