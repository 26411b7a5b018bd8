package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

func newServeCommand() *cobra.Command {
	var kubeconfig, version string
	cmd := &cobra.Command{
		Use:   "serve --kubeconfig FILE",
		Short: "Serve the simulated cluster on loopback, for kubectl or an operator",
		Long: `Serve the simulated cluster on loopback until Ctrl-C.

FILE appears when the cluster is ready, holds the only credential that it accepts,
and is removed on exit. A kubeconfig that rollcheck did not write is never replaced.`,
		Example: `  rollcheck serve --kubeconfig sim.kubeconfig --kubernetes 1.33 &
  kubectl --kubeconfig sim.kubeconfig get nodes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if kubeconfig == "" {
				return errors.New("serve needs --kubeconfig FILE, a new file to write its address and credential to")
			}
			v, err := kinds.ParseVersion(version)
			if err != nil {
				return fmt.Errorf("--kubernetes: %w", err)
			}
			return serve.Run(cmd.Context(), serve.Options{Kubeconfig: kubeconfig, Version: v, Log: cmd.ErrOrStderr()})
		},
	}
	cmd.Flags().StringVar(&kubeconfig, "kubeconfig", "", "`FILE` to write the address and the credential to")
	cmd.Flags().StringVar(&version, "kubernetes", kinds.DefaultVersion.String(), "Kubernetes `VERSION` to simulate")
	return cmd
}
