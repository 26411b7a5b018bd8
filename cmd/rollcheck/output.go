package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/report"
)

// outputFlags say where a command's outcome goes.
type outputFlags struct {
	format string
	files  []string
	text   watched
}

// watched keeps the error of a write that failed, as one does on a full disk.
type watched struct {
	io.Writer
	err error
}

func (w *watched) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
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
	f.text.Writer = coloured(text)
	return &f.text, report.Check(f.files)
}

// finish writes the JSON and the files. If that fails, so does the command.
func (f *outputFlags) finish(cmd *cobra.Command, printed any, page *report.Report, status error) error {
	err := f.text.err
	if f.format == "json" {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		err = encoder.Encode(printed)
	}
	if err != nil {
		err = fmt.Errorf("writing the report: %w", err)
	}
	return cmp.Or(errors.Join(err, page.Write(f.files)), status)
}
