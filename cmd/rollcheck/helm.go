package main

import (
	"github.com/spf13/pflag"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// addHelmFlags adds those that hold for every release.
func addHelmFlags(flags *pflag.FlagSet, helm *config.Helm) {
	flags.StringArrayVar(&helm.Values, "helm-values", nil, "give charts the values in `FILE`; repeats")
	flags.StringArrayVar(&helm.Set, "helm-set", nil, "give charts a value, as `KEY=VALUE`; repeats")
	flags.StringVar(&helm.Release, "helm-release", "", "install charts as `NAME` or NAMESPACE/NAME (default: the chart's name, in default)")
	flags.BoolVar(&helm.UpgradeCRDs, "helm-upgrade-crds", false, "apply a chart's crds folder on an upgrade too, as Helm does not")
}

// addChainHelmFlags adds those that hold for one release of an upgrade.
func addChainHelmFlags(flags *pflag.FlagSet, chain *engine.Chain) {
	flags.StringArrayVar(&chain.FromHelm.Values, "from-helm-values", nil, "more values for the old release, in `FILE`; repeats")
	flags.StringArrayVar(&chain.FromHelm.Set, "from-helm-set", nil, "one more value for the old release, as `KEY=VALUE`; repeats")
	chain.ToHelm = map[int]config.Helm{}
	add := func(more config.Helm) {
		i := max(len(chain.To)-1, 0)
		chain.ToHelm[i] = chain.ToHelm[i].Then(more)
	}
	flags.Func("to-helm-values", "more values in `FILE`, for the --to before it; repeats", func(file string) error {
		add(config.Helm{Values: []string{file}})
		return nil
	})
	flags.Func("to-helm-set", "one more value as `KEY=VALUE`, for the --to before it; repeats", func(setting string) error {
		add(config.Helm{Set: []string{setting}})
		return nil
	})
}
