// Command groupset-operator runs one release of the reference operator against
// the cluster in its kubeconfig.
package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/flawed"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "groupset-operator:", err)
		os.Exit(1)
	}
}

func run() error {
	options := ctrl.Options{
		Scheme:                        reference.NewScheme(),
		LeaderElectionID:              "groupset-operator",
		LeaderElectionReleaseOnCancel: true,
	}
	var webhooks webhook.Options
	name := flag.String("release", "v3", "the release to run: v1, v2 or v3")
	flaw := flag.String("flaw", "", "make the mistake of this name, to see rollcheck catch it")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "reconcile only while holding a lease")
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "where to serve metrics; 0 for nowhere")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", "0", "where to serve /healthz and /readyz; 0 for nowhere")
	flag.StringVar(&webhooks.Host, "webhook-host", "127.0.0.1", "the address to serve webhooks on; empty for all")
	flag.IntVar(&webhooks.Port, "webhook-port", webhook.DefaultPort, "the port to serve webhooks on")
	flag.StringVar(&webhooks.CertDir, "webhook-cert-dir", "", "the folder with tls.crt and tls.key (default $TMPDIR/k8s-webhook-server/serving-certs)")
	flag.Parse()
	options.WebhookServer = webhook.NewServer(webhooks)
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))

	release, err := reference.ReleaseNamed(*name)
	if err != nil {
		return err
	}
	setup := release.Setup
	if *flaw != "" {
		named, err := flawed.Named(*flaw)
		if err != nil {
			return err
		}
		setup = named.Setup(release)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := setup(mgr); err != nil {
		return err
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
