package lws

import (
	"maps"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

// On a real control plane, this upgrade restarts nothing, and its rollback
// restarts the pods of objects that were made under v0.10.0. The richer variant is edited there,
// which gives it a new revision too.
func TestUpgradeAndRollback(t *testing.T) {
	options := sim.Options{Progress: t.Output(), Releases: []*sim.Release{
		{Name: "v0.7.0", Command: "sigs.k8s.io/lws/cmd@v0.7.0"},
		{Name: "v0.10.0", Command: "sigs.k8s.io/lws/cmd@v0.10.0"},
	}}
	scenarios, err := sim.Upgrade{Samples: []string{"sample.yaml"}}.Scenarios(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(t.Context(), scenarios[0], options)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(result)

	restarted := map[string]int{}
	for _, s := range result.Switches {
		for _, o := range s.Objects {
			if o.Restarted > 0 {
				restarted[s.From+" to "+s.To+": "+o.Object] = o.Restarted
			}
		}
	}
	if want := map[string]int{
		"v0.10.0 to v0.7.0: LeaderWorkerSet default/demo-rich":   6,
		"v0.10.0 to v0.7.0: LeaderWorkerSet default/demo-2":      6,
		"v0.10.0 to v0.7.0: LeaderWorkerSet default/demo-rich-2": 6,
	}; !maps.Equal(restarted, want) {
		t.Errorf("restarted %v, want %v", restarted, want)
	}
	if len(result.Findings) != 1 || len(result.Doubts) > 0 {
		t.Fatal("want one finding, and no doubt")
	}
	for _, want := range []string{"only a hash changed", "metadata.creationTimestamp: (unset) → null"} {
		if !strings.Contains(result.Findings[0].String(), want) {
			t.Errorf("the finding does not say %q", want)
		}
	}
}
