package sim_test

import (
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

func TestWhatServesTheOperatorItselfLeavesNoDoubt(t *testing.T) {
	options := releases(toy{}.setup)
	options.Releases[0].Install = append(options.Releases[0].Install, "testdata/installed-beside.yaml")
	wantOutcome(t, run(t, story(t, ""), options), sim.Passed)
}
