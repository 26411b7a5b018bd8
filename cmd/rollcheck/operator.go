package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/chart"
	"github.com/rollcheck/rollcheck/internal/operator/image"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/reference/harness"
)

// operatorFlags say which operator runs, and how it is judged. Each flag that is
// given takes the place of its part of the configuration file.
type operatorFlags struct {
	config, flaw, deployment, ldflags string
	reference                         bool
	install, checks                   []string
	quiet                             time.Duration
	log                               bool
	helm                              config.Helm

	// operator and releases are set by addReleaseFlags' flags.
	operator string
	releases []string

	// defaulted is the command that was taken for want of any other operator.
	defaulted string

	// set has these flags, and all has the rest of the command's too.
	set, all *pflag.FlagSet
}

func (f *operatorFlags) add(cmd *cobra.Command) {
	f.set, f.all = pflag.NewFlagSet("operator", pflag.ContinueOnError), cmd.Flags()
	f.set.BoolVar(&f.reference, "reference", false, "run the reference operator, and not yours")
	f.set.StringVar(&f.flaw, "flaw", "", "run the reference operator, with the flaw of this `NAME`")
	f.set.StringVar(&f.config, "config", "", "read settings from `FILE` (default rollcheck.yaml, if there is one)")
	f.set.StringArrayVar(&f.install, "install", nil, "install manifests: a file, folder, kustomization or Helm chart at `PATH`; repeats")
	addHelmFlags(f.set, &f.helm)
	f.set.StringVar(&f.deployment, "deployment", "", "take arguments, environment and mounts from this Deployment: `NAME`, NAME/CONTAINER or none")
	f.set.StringVar(&f.ldflags, "ldflags", "", "link releases that are built from source with these `FLAGS`; {version} and {commit} are each one's own")
	f.set.StringSliceVar(&f.checks, "check", nil, "run only the check of this `NAME`; repeats")
	f.set.DurationVar(&f.quiet, "quiet-period", 0, "how long to wait for a command to act (default 65m, or 750ms on the wall clock)")
	cmd.Flags().AddFlagSet(f.set)
	cmd.Flags().BoolVar(&f.log, "log", false, "write the operator's log to standard error")
}

// addReleaseFlags is for the commands that do not have --from and --to.
func (f *operatorFlags) addReleaseFlags(cmd *cobra.Command) {
	f.set.StringVar(&f.operator, "operator", "", "the operator: a command, a Go package, a git ref or image:REF (`CMD`)")
	f.set.StringArrayVar(&f.releases, "release", nil, "one of several releases, as `NAME=CMD`; repeats, oldest first")
	cmd.Flags().AddFlagSet(f.set)
}

// words returns the flags as they were given, for a command that repeats a run.
func (f *operatorFlags) words() []string {
	words := wordsOf(f.set)
	if f.reference {
		words = append(words, "--reference")
	}
	if f.helm.UpgradeCRDs {
		words = append(words, "--helm-upgrade-crds")
	}
	// run, which repeats a search's scenario, does not take the working tree unasked.
	if f.defaulted != "" {
		words = append(words, "--operator", f.defaulted)
	}
	return words
}

// ofReference tells whether the reference operator is asked for.
func (f *operatorFlags) ofReference() bool { return f.reference || f.flaw != "" }

// orWorkingTree gives a configuration that names no operator the one in this folder.
func (f *operatorFlags) orWorkingTree(c *config.Config) error {
	if len(c.Releases) > 0 || f.ofReference() {
		return nil
	}
	release, err := engine.DefaultRelease(*c)
	c.Releases, f.defaulted = []config.Release{release}, release.Command
	return suggestReference(err)
}

func suggestReference(err error) error {
	if errors.Is(err, build.ErrNoOperator) {
		return fmt.Errorf("%w; name yours, or give --reference to try the reference operator", err)
	}
	return err
}

// wordsOf leaves out the flags that are only on or off, which are not for repeating.
func wordsOf(set *pflag.FlagSet) (words []string) {
	set.VisitAll(func(flag *pflag.Flag) {
		for _, value := range given(flag) {
			if flag.Value.Type() != "bool" {
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	return words
}

// given returns the values that a flag was given.
func given(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok && flag.Changed {
		return list.GetSlice()
	} else if flag.Changed && flag.Value.Type() != "func" {
		return []string{flag.Value.String()}
	}
	return nil
}

// load returns the configuration, with the flags applied.
func (f *operatorFlags) load() (c config.Config, err error) {
	// Taken as no flag, it would have another release run, which may pass.
	f.all.Visit(func(flag *pflag.Flag) {
		if flag.Name != "flaw" && slices.Contains(given(flag), "") {
			err = fmt.Errorf("--%s is empty; if it comes from git describe, the clone has no tag: git fetch --tags --unshallow", flag.Name)
		}
	})
	if err != nil {
		return c, err
	}
	// The project's own file is not about the reference operator.
	if f.config != "" {
		c, err = config.Load(f.config)
	} else if !f.ofReference() {
		c, err = config.LoadDefault()
	}
	if err != nil {
		return c, err
	}
	if f.operator != "" || len(f.releases) > 0 {
		c.Releases = nil
	}
	for _, release := range f.releases {
		name, command, _ := strings.Cut(release, "=")
		if name == "" || command == "" {
			return c, fmt.Errorf("--release takes NAME=CMD, not %q", release)
		}
		c.Releases = append(c.Releases, config.Release{Name: name, Command: command})
	}
	if f.operator != "" {
		c.Releases = append(c.Releases, config.Release{Name: "current", Command: f.operator})
	}
	c.Install, c.Checks = either(f.install, c.Install), either(f.checks, c.Checks)
	c.Deployment, c.Quiet.Duration = cmp.Or(f.deployment, c.Deployment), cmp.Or(f.quiet, c.Quiet.Duration)
	c.LDFlags = cmp.Or(f.ldflags, c.LDFlags)
	c.Helm = c.Helm.Then(f.helm)
	if version := f.all.Lookup("kubernetes"); version != nil {
		c.Kubernetes = cmp.Or(version.Value.String(), c.Kubernetes)
	}
	return c, nil
}

func either(first, otherwise []string) []string {
	if len(first) > 0 {
		return first
	}
	return otherwise
}

// options has the releases of c, or the reference operator's if it has none.
func (f *operatorFlags) options(cmd *cobra.Command, c config.Config) (o engine.Options, err error) {
	switch {
	case len(c.Releases) == 0 && len(f.install) > 0:
		return o, errors.New("--install needs an operator to install; name one too")
	case len(c.Releases) == 0 && f.helm.HasValues():
		return o, errors.New("--helm-values and --helm-set need a chart, and an operator to install; name those too")
	case len(c.Releases) == 0:
		reference, err := harness.Options(f.flaw)
		if err != nil {
			return o, err
		}
		o = reference.Engine()
	case f.ofReference():
		return o, errors.New("--flaw and --reference run the reference operator; name no other beside them")
	}
	o = o.With(c)
	for _, r := range o.Releases {
		r.Render, r.Pull = chart.Render, image.Pull
	}
	o.Progress = cmd.ErrOrStderr()
	if f.log {
		o.Log = cmd.ErrOrStderr()
	}
	return o, nil
}
