//go:build e2e

package confirm

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/reference/flawed"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/scenarios"
	"github.com/rollcheck/rollcheck/sim"
)

// founding is how many of flawed.All are the founding cases, which come first.
const founding = 18

func load(file string) *sim.Scenario {
	GinkgoHelper()
	s, err := sim.LoadFS(scenarios.FS, file)
	Expect(err).NotTo(HaveOccurred())
	return s
}

// flawAndCure has a spec with the flaw, and one without.
func flawAndCure(flaw flawed.Flaw, scenario func() *sim.Scenario) {
	It("passes on the correct operator", func(ctx SpecContext) {
		trial{scenario: scenario(), verdict: sim.Passed}.agrees(ctx, shared)
	})
	It("trips "+flaw.Check+" under its flaw", func(ctx SpecContext) {
		trial{scenario(), flaw.Name, sim.Findings, sim.Check(flaw.Check)}.agrees(ctx, shared)
	})
}

var _ = Describe("The catalogue", Label("catalogue"), func() {
	for i, flaw := range flawed.All() {
		var labels Labels
		if i < founding {
			labels = Label("founding")
		}
		Describe(flaw.Name, labels, func() {
			flawAndCure(flaw, func() *sim.Scenario { return load(flaw.Name + ".yaml") })
		})
	}

	// These expect their findings, and so pass only if they occur.
	files, _ := fs.Glob(scenarios.FS, "kubernetes/*.yaml")
	for _, file := range files {
		switch name := path.Base(file); name {
		case "upgrade-rolls-statefulsets.yaml":
			It(name+" passes on a control plane that can change its version", func(ctx SpecContext) {
				trial{scenario: load(file), verdict: sim.Passed}.agrees(ctx, open(provision.Local))
			})
		case "new-default-rolls-daemonset.yaml":
			It(name+" is inconclusive, and names its injection", func(ctx SpecContext) {
				options, err := harness.Options("")
				Expect(err).NotTo(HaveOccurred())
				options.Cluster = keeping{shared}
				result, err := sim.Run(ctx, load(file), options)
				Expect(err).NotTo(HaveOccurred())
				Expect(result.Verdict).To(Equal(sim.Inconclusive), "%s", result)
				Expect(result.Doubts).To(ContainElement(And(ContainSubstring("inject"), ContainSubstring("cannot be given a new default"))))
			})
		default:
			It(name+" passes", func(ctx SpecContext) {
				trial{scenario: load(file), verdict: sim.Passed}.agrees(ctx, shared)
			})
		}
	}
})

// Each file is as `rollcheck fuzz --flaw NAME` saved it, and is named for the flaw.
var _ = Describe("What the fuzzer shrank", Label("shrunk"), func() {
	files, err := filepath.Glob("testdata/shrunk/*.yaml")
	It("is three scenarios or more", func() { Expect(len(files), err).To(BeNumerically(">=", 3)) })

	for _, file := range files {
		flaw, err := flawed.Named(strings.TrimSuffix(filepath.Base(file), ".yaml"))
		Describe(file, func() {
			flawAndCure(flaw, func() *sim.Scenario {
				Expect(err).NotTo(HaveOccurred())
				s, err := sim.Load(file)
				Expect(err).NotTo(HaveOccurred())
				return s
			})
		})
	}
})
