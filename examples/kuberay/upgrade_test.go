// Package kuberay checks an upgrade of KubeRay. Each release is built with its
// own dependencies, so this module needs none of them.
package kuberay

import (
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

// On a real control plane, neither this upgrade nor its rollback restarts a pod.
func TestUpgradeAndRollback(t *testing.T) {
	sim.TestUpgrade(t, sim.Upgrade{Samples: []string{"sample.yaml"}}, sim.Options{Progress: t.Output(), Releases: []*sim.Release{
		{Name: "v1.4.0", Command: "github.com/ray-project/kuberay/ray-operator@v1.4.0"},
		{Name: "v1.5.1", Command: "github.com/ray-project/kuberay/ray-operator@v1.5.1"},
	}})
}
