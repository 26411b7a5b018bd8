// Package rollout tests the operator with rollcheck. It is a module of its own,
// so that rollcheck's libraries never reach the operator's go.mod.
package rollout

import (
	"errors"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/sim"

	datav1 "example.com/keystore/api/v1"
	"example.com/keystore/internal/controller"
	webhookv1 "example.com/keystore/internal/webhook/v1"
)

func TestRollout(t *testing.T) {
	sim.Test(t, "rollout.yaml", 20, options(t))
}

func FuzzRollout(f *testing.F) {
	fuzz.Target(f, fuzz.Options{Sim: options(f), Samples: []string{"../../config/samples"}})
}

func options(tb testing.TB) sim.Options {
	if err := datav1.AddToScheme(scheme.Scheme); err != nil {
		tb.Fatal(err)
	}
	return sim.Options{Releases: []*sim.Release{{
		Name:    "current",
		Install: []string{"../../config/default"},
		Setup: func(mgr ctrl.Manager) error {
			return errors.Join(
				(&controller.KeyStoreReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr),
				webhookv1.SetupKeyStoreWebhookWithManager(mgr),
			)
		},
	}}}
}
