// Command manager runs the KeyStore operator.
package main

import (
	"flag"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	datav1 "example.com/keystore/api/v1"
	"example.com/keystore/internal/controller"
	webhookv1 "example.com/keystore/internal/webhook/v1"
)

func main() {
	ctrl.SetLogger(klog.Background())
	if err := run(); err != nil {
		ctrl.Log.Error(err, "The manager failed")
		os.Exit(1)
	}
}

func run() error {
	options := ctrl.Options{Scheme: runtime.NewScheme(), LeaderElectionID: "keystore.example.com"}
	utilruntime.Must(clientgoscheme.AddToScheme(options.Scheme))
	utilruntime.Must(datav1.AddToScheme(options.Scheme))
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "where to serve metrics; 0 for nowhere")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "reconcile only while holding a lease")
	flag.Parse()

	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	if err := (&controller.KeyStoreReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr); err != nil {
		return err
	}
	if os.Getenv("ENABLE_WEBHOOKS") != "false" {
		if err := webhookv1.SetupKeyStoreWebhookWithManager(mgr); err != nil {
			return err
		}
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
