package main

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/kindconfigs"
)

// clusterFlags put a real cluster in the simulator's place.
type clusterFlags struct {
	provision.Options
	yes bool
	set *pflag.FlagSet
}

func (f *clusterFlags) add(cmd *cobra.Command) {
	f.set = pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	f.set.StringVar(&f.Cluster, "cluster", "", "run on a real cluster: kind, local, or the `NAME` of a kubeconfig context")
	f.set.BoolVar(&f.Keep, "keep", false, "leave the kind cluster, and the last run's objects")
	f.set.StringVar(&f.KindConfig, "kind-config", "", "a kind configuration: a `FILE`, or one of "+strings.Join(kindconfigs.Names(), ", ")+" (default "+kindconfigs.Default+")")
	f.set.StringVar(&f.KindImage, "kind-image", "", "the `IMAGE` of kind's nodes")
	f.set.StringVar(&f.Programs, "programs", "", "for local, a `FOLDER` with VERSION/bin/kube-apiserver and the rest (default: fetched into your cache)")
	f.set.StringVar(&f.Callback, "callback", "", "the `HOST[:PORT]` by which the API server reaches this machine (default: its address on the nodes' network)")
	f.set.BoolVar(&f.Guest.Nodes, "allow-nodes", false, "in a context, let steps cordon nodes")
	f.set.BoolVar(&f.yes, "yes", false, "in a context, install and replace cluster-wide objects without asking")
	cmd.Flags().AddFlagSet(f.set)
}

// on calls run with the cluster, which is nil for the simulator, and then removes it.
func (f *clusterFlags) on(cmd *cobra.Command, run func(live.Provider) error) (err error) {
	if f.Cluster == "" {
		f.set.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = fmt.Errorf("--%s needs a cluster; give --cluster kind, local or the name of a context", flag.Name)
			}
		})
		if err != nil {
			return err
		}
		return run(nil)
	}
	answers := bufio.NewReader(cmd.InOrStdin())
	f.Progress, f.Guest.Ask = cmd.ErrOrStderr(), func(changes []string) error { return f.ask(cmd, answers, changes) }
	provider, err := provision.Open(f.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, provider.Close()) }()
	return run(provider)
}

func (f *clusterFlags) ask(cmd *cobra.Command, answers *bufio.Reader, changes []string) error {
	fmt.Fprintf(f.Progress, "On %s, rollcheck will:\n  %s\n", f.Cluster, strings.Join(changes, "\n  "))
	if f.yes {
		return nil
	}
	fmt.Fprint(f.Progress, "Go on? [y/N] ")
	answered := make(chan string, 1)
	go func() {
		line, _ := answers.ReadString('\n') // The end of input is a no.
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case answer := <-answered:
		if answer != "y" && answer != "yes" {
			return fmt.Errorf("nothing more was done to %s, for want of a yes; --yes gives one in advance", f.Cluster)
		}
		return nil
	}
}
