package scenarios_test

import (
	"flag"
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds each scenario must pass under, without faults and again with")

func TestScenarios(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Scenarios")
}

// correct is shared, so that its manifests are compiled once.
var correct sim.Options

var _ = BeforeSuite(func() {
	var err error
	correct, err = harness.Options("")
	Expect(err).NotTo(HaveOccurred())
})

func run(ctx SpecContext, s *sim.Scenario, options sim.Options) *sim.Result {
	GinkgoHelper()
	result, err := sim.Run(ctx, s, options)
	Expect(err).NotTo(HaveOccurred())
	return result
}

// passes runs a scenario on the correct operator, as written and under every seed.
func passes(ctx SpecContext, s *sim.Scenario) {
	GinkgoHelper()
	options := correct
	// faults counts those that struck, without random faults and with them.
	faults := map[bool]int{}
	pass := func() int {
		GinkgoHelper()
		result := run(ctx, s, options)
		if result.Verdict != sim.Passed {
			Fail(fmt.Sprintf("with seed %d and faults %v: %s", options.Seed, options.Faults, result))
		}
		return result.Faults
	}
	pass()
	for options.Seed = 1; options.Seed <= *seeds; options.Seed++ {
		for _, options.Faults = range []bool{false, true} {
			faults[options.Faults] += pass()
		}
	}
	Expect(faults[true]).To(BeNumerically(">", faults[false]), "no random fault was injected, beyond those that the scenario has itself")
}
