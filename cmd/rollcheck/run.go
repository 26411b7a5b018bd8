package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/strict"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

type runFlags struct {
	flaw, output       string
	checks             []string
	seed               uint64
	seeds              int
	faults, trace, log bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SCENARIO...]",
		Short: "Run scenarios; with none, the built-in catalogue",
		Long: "Run scenarios on the reference operator. A SCENARIO is a file, a folder of them, or the name of one in the built-in catalogue.\n\n" +
			"To run your own operator, import package sim: see docs/testing-your-operator.md.",
		Example: "  rollcheck run\n  rollcheck run hash-sees-default --flaw hash-sees-default\n  rollcheck run my.yaml --seeds 200 --faults",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := strict.OneOf("output", f.output, "text", "json"); err != nil {
				return err
			}
			report := newReport(f.output, cmd.OutOrStdout(), cmd.ErrOrStderr())
			return report.finish(f.run(cmd.Context(), args, report, cmd.ErrOrStderr()))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.flaw, "flaw", "", "switch this flaw into the reference operator")
	flags.StringSliceVar(&f.checks, "check", nil, "run only these checks")
	flags.Uint64Var(&f.seed, "seed", 0, "the first seed; with 0, nothing unusual happens")
	flags.IntVar(&f.seeds, "seeds", 1, "how many seeds to run each scenario under, up to the first that does not pass")
	flags.BoolVar(&f.faults, "faults", false, "let seeds inject random faults of every kind")
	flags.BoolVar(&f.trace, "trace", false, "write each run's history to standard error")
	flags.BoolVar(&f.log, "log", false, "write the operator's log to standard error")
	flags.StringVarP(&f.output, "output", "o", "text", "text or json")
	return cmd
}

func (f runFlags) options(stderr io.Writer) (sim.Options, error) {
	switch {
	case f.seeds < 1:
		return sim.Options{}, errors.New("--seeds must be 1 or more")
	case f.faults && f.seed == 0 && f.seeds == 1:
		return sim.Options{}, errors.New("seed 0 injects no faults; give --faults a --seed or --seeds")
	}
	options, err := harness.Options(f.flaw)
	options.Faults = f.faults
	for _, check := range f.checks {
		options.Checks = append(options.Checks, sim.Check(check))
	}
	if f.log {
		options.Log = stderr
	}
	return options, err
}

func (f runFlags) run(ctx context.Context, args []string, report *report, stderr io.Writer) error {
	options, err := f.options(stderr)
	if err != nil {
		return err
	}
	scenarios, err := findScenarios(args)
	if err != nil {
		return err
	}
	for _, s := range scenarios {
		var result *sim.Result
		runs := 0
		for options.Seed = f.seed; runs < f.seeds && (result == nil || result.Verdict == sim.Passed); options.Seed++ {
			if result, err = sim.Run(ctx, s.Scenario, options); err == nil && f.trace {
				err = result.WriteTrace(stderr)
			}
			if err != nil {
				return err
			}
			runs++
		}
		report.add(result, runs, f.rerun(s.argument, result.Seed))
	}
	return nil
}

// rerun is the command that repeats one run.
func (f runFlags) rerun(scenario string, seed uint64) string {
	words := []string{"rollcheck run", quote(scenario)}
	if f.flaw != "" {
		words = append(words, "--flaw", f.flaw)
	}
	if len(f.checks) > 0 {
		words = append(words, "--check", strings.Join(f.checks, ","))
	}
	if seed != 0 {
		words = append(words, "--seed", fmt.Sprint(seed))
	}
	if seed != 0 && f.faults {
		words = append(words, "--faults")
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./@:+-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
