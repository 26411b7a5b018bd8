//go:build e2e

package confirm

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/reference/store/catalogue"
	"github.com/rollcheck/rollcheck/sim"
)

const storeFolder = "../../reference/store"

var _ = Describe("The store, as a command,", Label("store"), func() {
	passes := sets.New[string]()
	for _, flaw := range catalogue.Flaws {
		if flaw.Scenario == "" {
			continue
		}
		if !passes.Has(flaw.Scenario) {
			passes.Insert(flaw.Scenario)
			It("passes "+flaw.Scenario, func(ctx SpecContext) {
				t := trial{scenario: loadStores(flaw.Scenario), verdict: sim.Passed}
				t.agreesWith(ctx, shared, storeOptions("", flaw.NeedsUpgrade))
			})
		}
		It("trips "+flaw.Check+" under "+flaw.Name, func(ctx SpecContext) {
			t := trial{loadStores(flaw.Scenario), flaw.Name, sim.Findings, sim.Check(flaw.Check)}
			t.agreesWith(ctx, shared, storeOptions(flaw.Name, flaw.NeedsUpgrade))
		})
	}
})

func loadStores(scenario string) *sim.Scenario {
	GinkgoHelper()
	s, err := sim.Load(filepath.Join(storeFolder, "scenarios", scenario+".yaml"))
	Expect(err).NotTo(HaveOccurred())
	return s
}

func storeOptions(flaw string, upgrade bool) sim.Options {
	release := func(name, flaw string) *sim.Release {
		return &sim.Release{Name: name, Command: "FLAW=" + flaw + " " + *store, Install: []string{filepath.Join(storeFolder, "install")}}
	}
	if upgrade {
		return sim.Options{Releases: []*sim.Release{release("old", ""), release("new", flaw)}}
	}
	return sim.Options{Releases: []*sim.Release{release("current", flaw)}}
}
