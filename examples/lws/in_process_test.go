// Package lws checks LeaderWorkerSet, unmodified, in both of rollcheck's ways.
package lws

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	lwsv1 "sigs.k8s.io/lws/api/leaderworkerset/v1"
	"sigs.k8s.io/lws/pkg/controllers"
	"sigs.k8s.io/lws/pkg/webhooks"

	"github.com/rollcheck/rollcheck/sim"
)

// inProcess is the release in this module's go.mod, wired as its main does.
func inProcess(t testing.TB) sim.Options {
	t.Helper()
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/lws").Output()
	if err = errors.Join(err, lwsv1.AddToScheme(scheme.Scheme)); err != nil {
		t.Fatal(err)
	}
	return sim.Options{Releases: []*sim.Release{{
		Name:    "v0.10.0",
		Install: []string{filepath.Join(strings.TrimSpace(string(source)), "config", "default")},
		Setup: func(mgr ctrl.Manager) error {
			events := mgr.GetEventRecorder("leaderworkerset")
			return errors.Join(
				controllers.SetupIndexes(mgr.GetFieldIndexer()),
				controllers.NewLeaderWorkerSetReconciler(mgr.GetClient(), mgr.GetScheme(), events).SetupWithManager(mgr),
				controllers.NewPodReconciler(mgr.GetClient(), mgr.GetScheme(), events, nil).SetupWithManager(mgr),
				webhooks.SetupLeaderWorkerSetWebhook(mgr),
				webhooks.NewPodWebhook(nil).Setup(mgr),
			)
		},
	}}}
}

func TestRollout(t *testing.T) {
	sim.Test(t, "rollout.yaml", 0, inProcess(t))
}

func TestRolloutUnderFaults(t *testing.T) {
	options := inProcess(t)
	options.Waivers = []sim.Waiver{{Check: sim.MissedRollout, Reason: "a lagging pod cache stalls a rollout, as stale-pods.yaml shows"}}
	sim.Test(t, "rollout.yaml", 40, options)
}

func TestAStalePodCacheStallsARollout(t *testing.T) {
	sim.Test(t, "stale-pods.yaml", 0, inProcess(t))
}

func TestObjectsThatTheOperatorCannotHandle(t *testing.T) {
	for file, want := range map[string][]sim.Check{
		"empty-subgroups.yaml": {sim.Crash},
		// Which of the two depends on how soon the retries come.
		"revision-per-retry.yaml": {sim.RevisionLeak, sim.Unsettled},
	} {
		t.Run(file, func(t *testing.T) {
			scenario, err := sim.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			result, err := sim.Run(t.Context(), scenario, inProcess(t))
			if err != nil {
				t.Fatal(err)
			}
			if len(result.Findings) == 0 || !slices.Contains(want, result.Findings[0].Check) {
				t.Errorf("want %v, got:\n%s", want, result)
			}
		})
	}
}

// The state is from `rollcheck save testdata/v0.7.0.yaml --operator sigs.k8s.io/lws/cmd@v0.7.0`.
func TestAgainstWhatAnOlderReleaseLeft(t *testing.T) {
	sim.TestUpgrade(t, sim.Upgrade{State: "testdata/v0.7.0.yaml"}, inProcess(t))
}
