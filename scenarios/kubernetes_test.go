package scenarios_test

import (
	"io/fs"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/scenarios"
	"github.com/rollcheck/rollcheck/sim"
)

// Each of these expects its finding, and so passes only if that occurs.
var _ = Describe("Bugs of Kubernetes itself", func() {
	files, err := fs.Glob(scenarios.FS, "kubernetes/*.yaml")

	It("are in the catalogue", func() { Expect(files, err).NotTo(BeEmpty()) })

	for _, file := range files {
		It("show in "+file+" under any schedule", func(ctx SpecContext) {
			for seed := range *seeds + 1 {
				result := run(ctx, load(file), sim.Options{Seed: seed})
				Expect(result.Verdict).To(Equal(sim.Passed), "%s", result)
			}
		})
	}
})
