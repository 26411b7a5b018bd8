package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/reference"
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

func (f *sampleFlags) upgrade(c config.Config) engine.Upgrade {
	u := engine.Upgrade{Samples: either(f.samples, c.Samples), Kubernetes: cmp.Or(f.kubernetes, c.Kubernetes), NoRollback: c.NoRollback, Watch: c.Watch.Duration}
	if len(c.Releases) == 0 && len(u.Samples) == 0 {
		u.FS, u.Samples = reference.Manifests, []string{"samples"}
	}
	return u
}

type upgradeFlags struct {
	operatorFlags
	sampleFlags
	cluster           clusterFlags
	output            outputFlags
	scope             scopeFlags
	chain             engine.Chain
	state             string
	watch             config.Duration
	noRollback, trace bool
	accept            bool
	repeat            int
}

// command takes the command line, to print as the way to run it again.
func (f *upgradeFlags) command(commandLine string) *cobra.Command {
	f.chain.ToInstall = map[int][]string{}
	cmd := &cobra.Command{
		Use:   "upgrade [--from CMD] [--to CMD] [-f PATH]",
		Short: "Check whether an upgrade, or its rollback, would restart pods",
		Long: `Make the samples under one release of an operator, switch to the next and back,
and report the pods that restart though nothing asked for it.

CMD is a command, a Go package at a version, a git ref here, or image:REF.
With no release named, it goes from the newest tag to the working tree. A release
that is built from source brings its own manifests and samples.`,
		Example: `  rollcheck upgrade
  rollcheck upgrade --reference
  rollcheck upgrade --from v1.4.0
  rollcheck upgrade --accept
  rollcheck upgrade --from sigs.k8s.io/lws/cmd@v0.7.0 --to sigs.k8s.io/lws/cmd@v0.10.0 -f lws.yaml
  rollcheck upgrade --from old/manager --to 'python3 operator.py' --install deploy/ -f sample.yaml
  rollcheck upgrade --state dump.yaml --to bin/manager --install config/default
  rollcheck upgrade --state context:prod --namespace shop --to v1.5.0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.output.reportRuns(cmd, func(outcome *report.Runs) error {
				return f.cluster.on(cmd, func(cluster live.Provider) error { return f.run(cmd, cluster, outcome, commandLine) })
			})
		},
	}
	f.operatorFlags.add(cmd)
	f.sampleFlags.add(cmd)
	f.cluster.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.chain.From, "from", "", "the old release (`CMD`)")
	flags.StringArrayVar(&f.chain.To, "to", nil, "the new release (`CMD`); repeat it for a chain")
	flags.StringArrayVar(&f.chain.FromInstall, "from-install", nil, "the old release's install manifests, at `PATH`; repeats")
	flags.Func("to-install", "install manifests at `PATH`, for the --to before it; repeats", func(path string) error {
		i := max(len(f.chain.To)-1, 0)
		f.chain.ToInstall[i] = append(f.chain.ToInstall[i], path)
		return nil
	})
	addChainHelmFlags(flags, &f.chain)
	flags.StringVar(&f.state, "state", "", "in place of samples, start from a `FILE` of snapshot, save or kubectl get -o yaml; or from context:NAME")
	f.scope.add(cmd)
	flags.Var(&f.watch, "watch", "leave each release to its timers for this long (default 25h, or 15s on the wall clock)")
	flags.BoolVar(&f.noRollback, "no-rollback", false, "skip the way back")
	flags.BoolVar(&f.accept, "accept", false, "record the findings in rollcheck.accepted.yaml, so that later runs fail only on others")
	flags.IntVar(&f.repeat, "repeat", 0, "if there are findings, run `N` more times, and report how many reproduce them")
	flags.BoolVar(&f.trace, "trace", false, "write each run's history to standard error")
	f.output.add(cmd)
	return cmd
}

// stateFile is the configuration's, unless the flags give a state or samples.
func (f *upgradeFlags) stateFile(c config.Config) string {
	if len(f.samples) > 0 {
		return f.state
	}
	return cmp.Or(f.state, c.State)
}

func (f *upgradeFlags) plan(cmd *cobra.Command) (u engine.Upgrade, o engine.Options, err error) {
	c, err := f.load()
	if err != nil {
		return u, o, err
	}
	stored := f.stateFile(c)
	f.chain.Install = f.install
	// A file that has both releases and a state means its releases to follow that state.
	stateAlone := stored != "" && len(c.Releases) == 0
	f.chain.FromState = f.state != "" || stateAlone
	if !f.ofReference() {
		if c.Releases, err = f.chain.Resolve(cmd.Context(), c); err != nil {
			return u, o, suggestReference(err)
		}
	}
	if o, err = f.options(cmd, c); err != nil {
		return u, o, err
	}
	if f.ofReference() {
		if o.Releases, err = f.chain.Pick(o.Releases); err != nil {
			return u, o, err
		}
	}
	o.Repeat = f.repeat
	u = f.upgrade(c)
	u.State, u.NoRollback = stored, u.NoRollback || f.noRollback
	u.Watch = cmp.Or(f.watch.Duration, u.Watch)
	if stored != "" && len(f.samples) == 0 {
		u.FS, u.Samples = nil, nil
	}
	if stored == "" && len(o.Releases) == 1 {
		return u, o, errors.New("there is nothing to upgrade from; give --from CMD, or --state FILE")
	}
	return u, o, nil
}

// scenarios reads the samples, the state's file, or the cluster of a context.
func (f *upgradeFlags) scenarios(cmd *cobra.Command, u engine.Upgrade, o engine.Options) ([]*scenario.Scenario, error) {
	name, isContext := strings.CutPrefix(u.State, state.ContextPrefix)
	if !isContext && f.scope.given() {
		return nil, errors.New("--namespace and --kind choose among a cluster's objects, and need --state context:NAME")
	}
	if !isContext {
		return u.Scenarios(cmd.Context(), o)
	}
	if err := u.Validate(o); err != nil {
		return nil, err
	}
	stored, err := f.scope.read(cmd.Context(), name, o.Releases[0], cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	return u.ScenariosFrom(stored, o)
}

func (f *upgradeFlags) run(cmd *cobra.Command, cluster live.Provider, outcome *report.Runs, commandLine string) error {
	upgrade, options, err := f.plan(cmd)
	if err != nil {
		return err
	}
	options.Cluster = cluster
	accepted, err := f.acceptance(upgrade, options)
	if err != nil {
		return err
	}
	scenarios, err := f.scenarios(cmd, upgrade, options)
	if err != nil {
		return err
	}
	for i, s := range scenarios {
		result, runs, err := engine.RunSeeds(cmd.Context(), s, options, 1, tracer(cmd, f.trace))
		if err != nil {
			return err
		}
		accepted.apply(result, i == len(scenarios)-1)
		outcome.Add(result, runs, commandLine)
	}
	return accepted.save(outcome)
}
