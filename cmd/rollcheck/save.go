package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/moby/sys/atomicwriter"

	"github.com/rollcheck/rollcheck/internal/base/writable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/report"
)

type saveFlags struct {
	operatorFlags
	sampleFlags
	secrets bool
}

func newSaveCommand() *cobra.Command {
	var f saveFlags
	cmd := &cobra.Command{
		Use:   "save FILE [--operator CMD] [-f PATH]",
		Short: "Save the objects that a release makes, to check later releases against",
		Long: `Make the samples, and richer variants of them, under one release, and write the
objects that result to FILE. Give that to "rollcheck upgrade --state" or to
sim.Upgrade, and the old release need never be built again.

Of several releases, the newest is used; with none named, the working tree.
The file has stand-ins for the values of your Secrets.`,
		Example: "  rollcheck save testdata/v1.4.0.yaml --operator v1.4.0",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return (&outputFlags{format: "text"}).reportRuns(cmd, func(outcome *report.Runs) error { return f.save(cmd, args[0], outcome) })
		},
	}
	f.operatorFlags.add(cmd)
	f.addReleaseFlags(cmd)
	f.sampleFlags.add(cmd)
	cmd.Flags().BoolVar(&f.secrets, "with-secrets", false, "use and save the real values of Secrets, in place of stand-ins")
	return cmd
}

func (f *saveFlags) save(cmd *cobra.Command, file string, outcome *report.Runs) error {
	c, err := f.load()
	if err != nil {
		return err
	}
	if err := f.orWorkingTree(&c); err != nil {
		return err
	}
	if f.operator != "" {
		// No scenario calls it by name, so it goes by its version.
		c.Releases[len(c.Releases)-1].Name = ""
	}
	options, err := f.options(cmd, c)
	if err != nil {
		return err
	}
	if err := prepareFile(file); err != nil {
		return err
	}
	var state bytes.Buffer
	result, err := f.upgrade(c).Save(cmd.Context(), &state, options, f.secrets)
	if err != nil {
		return err
	}
	result.Scenario = "release " + options.Releases[len(options.Releases)-1].Name
	outcome.Add(result, 1, "")
	if result.Verdict != engine.Passed {
		fmt.Fprintln(outcome, file, "was not written")
		return nil
	}
	if err := atomicwriter.WriteFile(file, state.Bytes(), 0o600); err != nil {
		return err
	}
	fmt.Fprintln(outcome, "saved", file)
	return nil
}

// prepareFile makes the folder for a state, and checks that the file can be written.
func prepareFile(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return writable.Check(file)
}
