package scenarios_test

import (
	"io/fs"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/reference/flawed"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/scenarios"
	"github.com/rollcheck/rollcheck/sim"
)

func load(file string) *sim.Scenario {
	GinkgoHelper()
	s, err := sim.LoadFS(scenarios.FS, file)
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("The catalogue", func() {
	var files []string
	for _, flaw := range flawed.All() {
		file := flaw.Name + ".yaml"
		files = append(files, file)

		Describe(flaw.Name, func() {
			It("passes on the correct operator", func(ctx SpecContext) {
				passes(ctx, load(file))
			})

			It("trips "+flaw.Check+" under its flaw", func(ctx SpecContext) {
				options, err := harness.Options(flaw.Name)
				Expect(err).NotTo(HaveOccurred())
				result := run(ctx, load(file), options)
				AddReportEntry("result", result.String(), ReportEntryVisibilityFailureOrVerbose)
				var checks []string
				for _, finding := range result.Findings {
					checks = append(checks, string(finding.Check))
				}
				Expect(checks).To(ContainElement(flaw.Check))
			})

			It("links its report", func() {
				Expect(scenarios.FS.ReadFile(file)).To(ContainSubstring(flaw.Report + "\n"))
			})
		})
	}

	It("has a flaw for every scenario", func() {
		Expect(fs.Glob(scenarios.FS, "*.yaml")).To(ConsistOf(files))
	})

	It("lists the flaws when asked for an unknown one", func() {
		_, err := harness.Options("deep-equals")
		Expect(err).To(MatchError(ContainSubstring("deep-equal, deep-derivative")))
	})
})
