package scenarios_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

var _ = DescribeTable("The upgrade sequence, which knows of no flaw",
	func(ctx SpecContext, flaw string, want sim.Verdict) {
		options, err := harness.Options(flaw)
		Expect(err).NotTo(HaveOccurred())
		upgrades, err := sim.Upgrade{FS: reference.Manifests, Samples: []string{"samples"}}.Scenarios(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		result, err := sim.Run(ctx, upgrades[0], options)
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Verdict).To(Equal(want), result.String())
		if want == sim.Findings {
			Expect(result.Findings[0].Check).To(Equal(sim.SpuriousRollout), result.String())
		}
	},
	Entry("passes the correct operator", "", sim.Passed),
	Entry(nil, "hash-sees-default", sim.Findings),
	Entry(nil, "hash-of-struct-shape", sim.Findings),
	Entry(nil, "legacy-not-adopted", sim.Findings),
	Entry(nil, "no-downgrade", sim.Findings),
	Entry(nil, "revision-bytes-compared", sim.Findings),
)
