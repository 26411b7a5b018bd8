package lws

import (
	"testing"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/sim"
)

func FuzzRollout(f *testing.F) { fuzz.Target(f, fuzzOptions(f)) }

func fuzzOptions(tb testing.TB) fuzz.Options {
	o := fuzz.Options{Sim: inProcess(tb), Samples: []string{"sample.yaml"}}
	o.Sim.Declarations = []sim.Declaration{{
		Kind:           "LeaderWorkerSet",
		GroupLabel:     "leaderworkerset.sigs.k8s.io/group-index",
		Atomic:         true,
		Replicas:       ".spec.replicas",
		MaxUnavailable: ".spec.rolloutStrategy.rollingUpdateConfiguration.maxUnavailable",
		Hold:           ".spec.rolloutStrategy.rollingUpdateConfiguration.partition",
	}}
	o.Sim.Waivers = []sim.Waiver{{
		Check: sim.SpuriousRollout, Path: ".metadata.labels",
		Reason: "A revision is the templates as they are written, so any edit of one rolls, as with a Deployment.",
	}}
	// With a size of 1 there are no workers, and yet an edit of their template rolls.
	o.Pin = map[string]any{".spec.leaderWorkerTemplate.size": 2}
	// These keep the search away from the bugs that docs/field-trial.md lists.
	o.Exclude = []string{".spec.leaderWorkerTemplate.subGroupPolicy", ".spec.leaderWorkerTemplate.volumeClaimTemplates"}
	o.Without = []string{"watch-faults", "schedules"}
	return o
}

func TestRepairingAGroupSpendsNoBudget(t *testing.T) {
	sim.Test(t, "testdata/failure-as-a-rollout-begins.yaml", 0, fuzzOptions(t).Sim)
}
