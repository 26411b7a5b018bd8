package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"al.essio.dev/pkg/shellescape"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/report"
)

type runFlags struct {
	operatorFlags
	cluster       clusterFlags
	output        outputFlags
	seed          uint64
	seeds, repeat int
	faults, trace bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SCENARIO...]",
		Short: "Run scenarios; with none, the built-in catalogue",
		Long: `Run scenarios. A SCENARIO is a file, a folder of them, or the name of one in the
built-in catalogue. With no operator named, the reference operator runs.`,
		Example: `  rollcheck run
  rollcheck run hash-sees-default --flaw hash-sees-default
  rollcheck run my.yaml --seeds 200 --faults
  rollcheck run my.yaml --cluster kind
  rollcheck run my.yaml --operator bin/manager --install config/default
  rollcheck run my.yaml --release old=v1.4.0 --release new=.`,
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.output.reportRuns(cmd, func(outcome *report.Runs) error {
				return f.cluster.on(cmd, func(cluster live.Provider) error { return f.run(cmd, args, cluster, outcome) })
			})
		},
	}
	f.add(cmd)
	f.addReleaseFlags(cmd)
	f.cluster.add(cmd)
	flags := cmd.Flags()
	flags.Uint64Var(&f.seed, "seed", 0, "the first seed; with 0, nothing unusual happens")
	flags.IntVar(&f.seeds, "seeds", 1, "how many seeds to run each scenario under, up to the first that does not pass")
	flags.BoolVar(&f.faults, "faults", false, "let seeds inject random faults of every kind")
	flags.IntVar(&f.repeat, "repeat", 0, "if a run on the wall clock has findings, run `N` more times, and report how many reproduce them")
	flags.BoolVar(&f.trace, "trace", false, "write each run's history to standard error")
	f.output.add(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string, cluster live.Provider, outcome *report.Runs) error {
	switch {
	case f.seeds < 1:
		return errors.New("--seeds must be 1 or more")
	case f.faults && f.seed == 0 && f.seeds == 1:
		return errors.New("seed 0 injects no faults; give --faults a --seed or --seeds")
	}
	c, err := f.load()
	if err != nil {
		return err
	}
	options, err := f.options(cmd, c)
	if err != nil {
		return err
	}
	args = either(args, c.Scenarios)
	if len(args) == 0 && len(c.Releases) > 0 {
		return errors.New("name a scenario for your operator; the built-in catalogue is written for the reference operator")
	}
	scenarios, err := findScenarios(args)
	if err != nil {
		return err
	}
	options.Seed, options.Faults, options.Repeat, options.Cluster = f.seed, f.faults, f.repeat, cluster
	for _, s := range scenarios {
		o := options
		if len(c.Releases) > 0 {
			if o.Releases, err = engine.ReleasesFor(s.Scenario, s.argument, options.Releases); err != nil {
				return err
			}
		}
		last, runs, err := engine.RunSeeds(cmd.Context(), s.Scenario, o, f.seeds, tracer(cmd, f.trace))
		if err != nil {
			return err
		}
		outcome.Add(last, runs, f.rerun(s.argument, last.Seed))
	}
	return nil
}

// tracer returns what writes a run's history, if --trace asks for it.
func tracer(cmd *cobra.Command, trace bool) func(*engine.Result) error {
	return func(result *engine.Result) error {
		if !trace {
			return nil
		}
		return result.WriteTrace(cmd.ErrOrStderr())
	}
}

// rerun is the command that repeats one run.
func (f *runFlags) rerun(scenario string, seed uint64) string {
	words := slices.Concat([]string{"run", scenario}, f.words(), wordsOf(f.cluster.set))
	if seed != 0 {
		words = append(words, "--seed", fmt.Sprint(seed))
	}
	if seed != 0 && f.faults {
		words = append(words, "--faults")
	}
	return commandLine(words...)
}

// commandLine is what a shell would need to give rollcheck those arguments.
func commandLine(args ...string) string {
	return shellescape.QuoteCommand(slices.Concat([]string{"rollcheck"}, args))
}
