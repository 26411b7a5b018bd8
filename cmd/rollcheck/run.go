package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/sim"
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
			return withOutcome(cmd, &f.output, func(outcome *outcome) error {
				return f.cluster.on(cmd, func() error { return f.run(cmd, args, outcome) })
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

func (f *runFlags) run(cmd *cobra.Command, args []string, outcome *outcome) error {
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
	if args = either(args, c.Scenarios); len(args) == 0 && len(c.Releases) > 0 {
		return errors.New("name a scenario for your operator; the built-in catalogue is written for the reference operator")
	}
	scenarios, err := findScenarios(args)
	if err != nil {
		return err
	}
	options.Faults, options.Repeat = f.faults, f.repeat
	for _, s := range scenarios {
		var result *sim.Result
		o, runs := options, 0
		if len(c.Releases) > 0 {
			if o.Releases, err = castFor(s, o.Releases); err != nil {
				return err
			}
		}
		for o.Seed = f.seed; runs < f.seeds && (result == nil || result.Verdict == sim.Passed); o.Seed++ {
			if result, err = runOnce(cmd, s.Scenario, o, f.trace); err != nil {
				return err
			}
			runs++
		}
		outcome.add(result, runs, f.rerun(s.argument, result.Seed))
	}
	return nil
}

// castFor lets a lone command play a scenario's lone release, whatever that is called.
func castFor(s found, releases []*sim.Release) ([]*sim.Release, error) {
	switch names, r := s.Releases(), releases[0]; {
	case len(names) == 0:
		return nil, fmt.Errorf(`%s would not run your operator; start it with the step "release: %s"`, s.argument, r.Name)
	case len(names) > 1 && len(releases) == 1:
		return nil, fmt.Errorf("%s switches between %s; give --release NAME=CMD for each", s.argument, strings.Join(names, " and "))
	case len(releases) == 1 && names[0] != r.Name:
		return []*sim.Release{{Name: names[0], Command: r.Command, Dir: r.Dir, Install: r.Install, Deployment: r.Deployment, LDFlags: r.LDFlags}}, nil
	}
	return releases, nil
}

func runOnce(cmd *cobra.Command, s *sim.Scenario, o sim.Options, trace bool) (*sim.Result, error) {
	result, err := sim.Run(cmd.Context(), s, o)
	if err == nil && trace {
		err = result.WriteTrace(cmd.ErrOrStderr())
	}
	return result, err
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

var plainWord = regexp.MustCompile(`^[\w./@:+=,-]+$`)

// commandLine is what a shell would need to give rollcheck those arguments.
func commandLine(args ...string) string {
	line := "rollcheck"
	for _, word := range args {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}
