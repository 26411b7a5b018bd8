package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/sim"
)

// sampleFlags say what an operator is given to work on.
type sampleFlags struct {
	samples    []string
	kubernetes string
}

func (f *sampleFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.samples, "filename", "f", nil, "sample objects: a file, folder or kustomization at `PATH`; repeats")
	cmd.Flags().StringVar(&f.kubernetes, "kubernetes", "", "Kubernetes `VERSION` to simulate")
}

func (f *sampleFlags) upgrade(c config.Config) sim.Upgrade {
	u := sim.Upgrade{Samples: either(f.samples, c.Samples), Kubernetes: cmp.Or(f.kubernetes, c.Kubernetes), NoRollback: c.NoRollback}
	if len(c.Releases) == 0 && len(u.Samples) == 0 {
		u.FS, u.Samples = reference.Manifests, []string{"samples"}
	}
	return u
}

type upgradeFlags struct {
	operatorFlags
	sampleFlags
	cluster         clusterFlags
	output          outputFlags
	from, state     string
	to, fromInstall []string
	// toInstall has the paths for each of to.
	toInstall         map[int][]string
	noRollback, trace bool
	repeat            int
}

// command takes the command line, to print as the way to run it again.
func (f *upgradeFlags) command(commandLine string) *cobra.Command {
	f.toInstall = map[int][]string{}
	cmd := &cobra.Command{
		Use:   "upgrade [--from CMD] [--to CMD] [-f PATH]",
		Short: "Check whether an upgrade, or its rollback, would restart pods",
		Long: `Make the samples under one release of an operator, switch to the next and back,
and report the pods that restart though nothing asked for it.

CMD is a command, a Go package at a version, or a git ref of this repository.
With no release named, it goes from the newest tag to the working tree. A release
that is built from source brings its own config/default and config/samples.`,
		Example: `  rollcheck upgrade
  rollcheck upgrade --reference
  rollcheck upgrade --from v1.4.0
  rollcheck upgrade --from sigs.k8s.io/lws/cmd@v0.7.0 --to sigs.k8s.io/lws/cmd@v0.10.0 -f lws.yaml
  rollcheck upgrade --from old/manager --to 'python3 operator.py' --install deploy/ -f sample.yaml
  rollcheck upgrade --state dump.yaml --to bin/manager --install config/default`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withOutcome(cmd, &f.output, func(outcome *outcome) error {
				return f.cluster.on(cmd, func() error { return f.run(cmd, outcome, commandLine) })
			})
		},
	}
	f.operatorFlags.add(cmd)
	f.sampleFlags.add(cmd)
	f.cluster.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "", "the old release (`CMD`)")
	flags.StringArrayVar(&f.to, "to", nil, "the new release (`CMD`); repeat it for a chain")
	flags.StringArrayVar(&f.fromInstall, "from-install", nil, "the old release's install manifests, at `PATH`; repeats")
	flags.Func("to-install", "install manifests at `PATH`, for the --to before it; repeats", func(path string) error {
		i := max(len(f.to)-1, 0)
		f.toInstall[i] = append(f.toInstall[i], path)
		return nil
	})
	flags.StringVar(&f.state, "state", "", "start from `FILE`, a kubectl get -o yaml dump or a saved state, in place of samples")
	flags.BoolVar(&f.noRollback, "no-rollback", false, "skip the way back")
	flags.IntVar(&f.repeat, "repeat", 0, "if there are findings, run `N` more times, and report how many reproduce them")
	flags.BoolVar(&f.trace, "trace", false, "write each run's history to standard error")
	f.output.add(cmd)
	return cmd
}

// chain returns the releases that the flags name, oldest first, or else the file's.
func (f *upgradeFlags) chain(c config.Config) []config.Release {
	chain := slices.Clone(c.Releases)
	if f.from != "" || len(f.to) > 0 {
		chain = nil
	}
	switch {
	case f.from != "":
		chain = []config.Release{{Command: f.from}}
	case len(f.to) > 0 && len(c.Releases) > 1 && f.state == "":
		chain = slices.Clone(c.Releases[:1])
	}
	if len(chain) > 0 && len(f.fromInstall) > 0 {
		chain[0].Install = slices.Concat(f.install, f.fromInstall)
	}
	newer := len(chain)
	for _, command := range f.to {
		chain = append(chain, config.Release{Command: command})
	}
	switch {
	case len(f.to) > 0 || len(chain) == 0:
	case f.from == "":
		newer--
	case len(c.Releases) > 1 && c.Releases[len(c.Releases)-1].Command != f.from:
		chain = append(chain, c.Releases[len(c.Releases)-1])
	default:
		chain = append(chain, config.Release{Command: workingTree})
	}
	for i, paths := range f.toInstall {
		if newer+i < len(chain) {
			chain[newer+i].Install = slices.Concat(f.install, paths)
		}
	}
	return chain
}

// referenceChain picks the reference operator's releases that --from and --to name.
func (f *upgradeFlags) referenceChain(all []*sim.Release) (chosen []*sim.Release, err error) {
	var names []string
	for _, r := range all {
		names = append(names, r.Name)
	}
	for _, name := range append([]string{cmp.Or(f.from, names[0])}, either(f.to, names[1+max(slices.Index(names, f.from), 0):])...) {
		if !slices.Contains(names, name) {
			return nil, strict.Unknown("release of the reference operator", name, names)
		}
		chosen = append(chosen, all[slices.Index(names, name)])
	}
	return chosen, nil
}

// defaultReleases takes the newest tag and the working tree, if no release is named. With
// stored state, the working tree is enough.
func (f *upgradeFlags) defaultReleases(cmd *cobra.Command, c *config.Config) error {
	if f.from != "" || len(f.to) > 0 || len(c.Releases) > 0 {
		return nil
	}
	if err := f.orWorkingTree(c); err != nil || f.stateFile(*c) != "" {
		return err
	}
	tag, err := build.NewestTag(cmd.Context(), workingTree)
	if err != nil {
		return fmt.Errorf("there is no release to upgrade from: %w; name one with --from", err)
	}
	c.Releases = slices.Insert(c.Releases, 0, config.Release{Command: "git:" + tag})
	return nil
}

// stateFile is the configuration's, unless the flags give a state or samples.
func (f *upgradeFlags) stateFile(c config.Config) string {
	if len(f.samples) > 0 {
		return f.state
	}
	return cmp.Or(f.state, c.State)
}

func (f *upgradeFlags) plan(cmd *cobra.Command) (u sim.Upgrade, o sim.Options, err error) {
	c, err := f.load()
	if err != nil {
		return u, o, err
	}
	if !f.ofReference() {
		if err := f.defaultReleases(cmd, &c); err != nil {
			return u, o, err
		}
		c.Releases = f.chain(c)
	}
	o, err = f.options(cmd, c)
	if err == nil && f.ofReference() {
		o.Releases, err = f.referenceChain(o.Releases)
	}
	u, o.Repeat = f.upgrade(c), f.repeat
	u.NoRollback, u.State = u.NoRollback || f.noRollback, f.stateFile(c)
	if u.State != "" && len(f.samples) == 0 {
		u.FS, u.Samples = nil, nil
	}
	if err == nil && len(o.Releases) == 1 && u.State == "" {
		err = errors.New("there is nothing to upgrade from; give --from CMD, or --state FILE")
	}
	return u, o, err
}

func (f *upgradeFlags) run(cmd *cobra.Command, outcome *outcome, commandLine string) error {
	upgrade, options, err := f.plan(cmd)
	if err != nil {
		return err
	}
	scenarios, err := upgrade.Scenarios(cmd.Context(), options)
	if err != nil {
		return err
	}
	for _, s := range scenarios {
		result, err := runOnce(cmd, s, options, f.trace)
		if err != nil {
			return err
		}
		outcome.add(result, 1, commandLine)
	}
	return nil
}
