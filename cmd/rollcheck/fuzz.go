package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/internal/search"
	"github.com/rollcheck/rollcheck/internal/search/generate"
	"github.com/rollcheck/rollcheck/reference"
)

type fuzzFlags struct {
	operatorFlags
	plan                                   search.Plan
	output                                 outputFlags
	shard                                  string
	secrets                                bool
	samples, without, exclude, pin, values []string
}

// newFuzzCommand takes the program's arguments, which its workers start with too.
func newFuzzCommand(args []string) *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz",
		Short: "Search for a scenario that breaks an operator, and shrink it",
		Long: `Generate scenarios from an operator's CRD and samples, until one has a finding.
Shrink that, and save it as a file that "rollcheck run" replays. After an
interrupt, the same command resumes the search.

With no operator named, it is the one in the working tree.`,
		Example: `  rollcheck fuzz --flaw ignores-mounts
  rollcheck fuzz --operator bin/manager --install config/default -f config/samples
  rollcheck fuzz --duration 1h --keep-going --shard 2/8`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.output.reportSearch(cmd, func() (*search.Report, error) { return f.search(cmd, args) })
		},
	}
	f.add(cmd)
	f.addReleaseFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.samples, "filename", "f", nil, "objects to start from: a file, folder or kustomization at `PATH`; repeats")
	flags.IntVar(&f.plan.Runs, "runs", 0, "stop after `N` scenarios, over all shards")
	flags.DurationVar(&f.plan.Duration, "duration", 0, "stop after this long (default: 1m, and until every feature has been judged)")
	flags.Uint64Var(&f.plan.Seed, "seed", 0, "decides which scenarios are tried")
	flags.BoolVar(&f.plan.KeepGoing, "keep-going", false, "do not stop at the first finding")
	flags.StringVar(&f.shard, "shard", "1/1", "do part `I/N` of the search; I may count from 0 or from 1")
	flags.IntVar(&f.plan.Workers, "workers", 0, "run `N` scenarios at once (default: one for each core, and half as many again for a command)")
	flags.StringVar(&f.plan.Dir, "dir", "rollcheck-fuzz", "save scenarios and the search's record in this `FOLDER`")
	flags.StringSliceVar(&f.without, "without", nil, "leave out a `FEATURE`; repeats: "+strings.Join(generate.Features(), ", "))
	flags.StringArrayVar(&f.exclude, "exclude", nil, "never edit the field at `PATH`, such as .spec.roles[*].size; repeats")
	flags.StringArrayVar(&f.pin, "pin", nil, "keep a field at one value, as `PATH=VALUE`; repeats")
	flags.StringArrayVar(&f.values, "values", nil, "give a field only these values, as `PATH=[A,B]`; repeats")
	flags.BoolVar(&f.secrets, "with-secrets", false, "use and save the real values of the samples' Secrets, in place of stand-ins")
	f.output.add(cmd)
	return cmd
}

func (f *fuzzFlags) search(cmd *cobra.Command, args []string) (*search.Report, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := f.plan
	if p.Shard, p.Shards, err = parseShard(f.shard); err != nil {
		return nil, err
	}
	noRuns := cmd.Flags().Changed("runs") && p.Runs == 0
	noTime := cmd.Flags().Changed("duration") && p.Duration == 0
	if noRuns || noTime {
		return nil, errors.New("--runs and --duration must be above zero")
	}
	c, err := f.load()
	if err != nil {
		return nil, err
	}
	if err := f.orWorkingTree(&c); err != nil {
		return nil, err
	}
	o, err := f.steering(c.Fuzz)
	if err != nil {
		return nil, err
	}
	if o.Engine, err = f.options(cmd, c); err != nil {
		return nil, err
	}
	o.Samples = either(f.samples, c.Samples)
	if len(o.Samples) == 0 && len(c.Releases) == 0 {
		o.Samples, o.FS = []string{"samples"}, reference.Manifests
	}
	o.WithSecrets = f.secrets
	p.Name, p.Progress = f.flaw, cmd.ErrOrStderr()
	for _, r := range c.Releases {
		p.Name += r.Command + "\n"
	}
	// What a worker prints is not shown, so the log needs the runs to be here.
	if !f.log {
		p.Worker = append([]string{self}, args...)
	}
	p.Rerun = func(scenario string) string { return commandLine(append([]string{"run", scenario}, f.words()...)...) }
	return search.Search(cmd.Context(), o, p)
}

// steering adds the flags to the configuration file's settings.
func (f *fuzzFlags) steering(c config.Fuzz) (o search.Options, err error) {
	o.Exclude, o.Without = slices.Concat(c.Exclude, f.exclude), slices.Concat(c.Without, f.without)
	if o.Pin, err = byPath("--pin PATH=VALUE", f.pin, c.Pin); err != nil {
		return o, err
	}
	values, err := byPath("--values PATH=[A,B]", f.values, c.Values)
	o.Generators = map[string]func(*rand.Rand) any{}
	for path, list := range values {
		if len(list) == 0 {
			return o, fmt.Errorf("the list of values for %s is empty", path)
		}
		o.Generators[path] = func(r *rand.Rand) any { return list[r.IntN(len(list))] }
	}
	return o, err
}

// byPath reads flags of the form PATH=YAML.
func byPath[T any](usage string, flags []string, configured map[string]T) (map[string]T, error) {
	all := map[string]T{}
	maps.Copy(all, configured)
	for _, flag := range flags {
		var value T
		path, text, ok := strings.Cut(flag, "=")
		if !ok || yaml.Unmarshal([]byte(text), &value) != nil {
			return nil, fmt.Errorf("write %s, not %q", usage, flag)
		}
		all[path] = value
	}
	return all, nil
}

func parseShard(text string) (shard, shards int, err error) {
	before, after, _ := strings.Cut(text, "/")
	if shard, err = strconv.Atoi(before); err == nil {
		shards, err = strconv.Atoi(after)
	}
	if err != nil || shards < 1 {
		return 0, 0, fmt.Errorf("--shard takes I/N, such as 2/8, not %q", text)
	}
	return shard, shards, nil
}
