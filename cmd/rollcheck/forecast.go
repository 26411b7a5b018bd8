package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// bumpedRelease is the name of the build that has the newer libraries.
const bumpedRelease = "bumped"

type forecastFlags struct {
	operatorFlags
	sampleFlags
	output     outputFlags
	libraries  string
	watch      config.Duration
	noRollback bool
}

func newForecastCommand(commandLine string) *cobra.Command {
	var f forecastFlags
	cmd := &cobra.Command{
		Use:   "forecast [--operator CMD] [--libraries VERSION]",
		Short: "Check whether the next bump of the Kubernetes libraries would restart pods",
		Long: `Build an operator twice, as it is and with k8s.io/* and controller-runtime raised
by one minor version, and run the upgrade between the two. Your files are not changed.

If it has the newest libraries already, the second build has a copy of them in which
a pod's spec has one more field. Of several releases, the newest is used; with none
named, the working tree.`,
		Example: `  rollcheck forecast
  rollcheck forecast --operator v1.4.0 --libraries 1.35`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.output.reportRuns(cmd, func(outcome *report.Runs) error { return f.run(cmd, outcome, commandLine) })
		},
	}
	f.operatorFlags.add(cmd)
	f.addReleaseFlags(cmd)
	f.sampleFlags.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.libraries, "libraries", "", "raise the libraries to this `VERSION`, such as 1.35 or v0.35.2 (default: the next minor one)")
	flags.Var(&f.watch, "watch", "leave each build to its timers for this long (default 25h, or 15s on the wall clock)")
	flags.BoolVar(&f.noRollback, "no-rollback", false, "skip the way back")
	f.output.add(cmd)
	return cmd
}

// plan has the newest release twice.
func (f *forecastFlags) plan(cmd *cobra.Command) (u engine.Upgrade, o engine.Options, err error) {
	if f.ofReference() {
		return u, o, errors.New("the reference operator is built in, so it has no libraries to raise; name a Go package with --operator")
	}
	if err := build.ValidateLibraries(f.libraries); err != nil {
		return u, o, err
	}
	c, err := f.load()
	if err != nil {
		return u, o, err
	}
	if len(c.Releases) == 0 {
		release, err := engine.DefaultRelease(c)
		if err != nil {
			return u, o, err
		}
		c.Releases = []config.Release{release}
	}
	newest := c.Releases[len(c.Releases)-1]
	bumped := newest
	bumped.Name = bumpedRelease
	c.Releases = []config.Release{newest, bumped}

	u = f.upgrade(c)
	u.NoRollback = u.NoRollback || f.noRollback
	u.Watch = cmp.Or(f.watch.Duration, u.Watch)
	o, err = f.options(cmd, c)
	return u, o, err
}

func (f *forecastFlags) run(cmd *cobra.Command, outcome *report.Runs, commandLine string) error {
	upgrade, options, err := f.plan(cmd)
	if err != nil {
		return err
	}
	if err := options.Validate(); err != nil {
		return err
	}
	scenarios, err := upgrade.Scenarios(cmd.Context(), options)
	if err != nil {
		return err
	}
	bump, err := options.Bump(cmd.Context(), f.libraries)
	if err != nil {
		return err
	}
	for _, s := range scenarios {
		result, err := engine.Run(cmd.Context(), s, options)
		if err != nil {
			return err
		}
		result.Explain(bump)
		outcome.Add(result, 1, commandLine)
	}
	return nil
}
