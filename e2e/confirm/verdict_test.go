//go:build e2e

package confirm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

// trial is a scenario, with the reference operator as it is or with a flaw.
type trial struct {
	scenario *sim.Scenario
	flaw     string
	// verdict and check are what it must give. The check may be "".
	verdict sim.Verdict
	check   sim.Check
}

// agrees runs a trial in the simulator and then on a real cluster.
func (t trial) agrees(ctx SpecContext, provider provision.Provider) {
	GinkgoHelper()
	options, err := harness.Options(t.flaw)
	Expect(err).NotTo(HaveOccurred())
	t.agreesWith(ctx, provider, options)
}

// agreesWith is agrees for any operator.
func (t trial) agreesWith(ctx SpecContext, provider provision.Provider, options sim.Options) {
	GinkgoHelper()
	simulated, err := sim.Run(ctx, t.scenario, options)
	Expect(err).NotTo(HaveOccurred())

	var log bytes.Buffer
	options.Log, options.Progress = &log, GinkgoWriter
	options.Cluster = keeping{provider}
	real, err := sim.Run(ctx, t.scenario, options)
	onFailure(func(SpecContext) {
		var trace bytes.Buffer
		if real != nil {
			Expect(real.WriteTrace(&trace)).To(Succeed())
		}
		Expect(errors.Join(
			os.WriteFile(artifact("trace.txt"), trace.Bytes(), 0o644), os.WriteFile(artifact("operator.log"), log.Bytes(), 0o644),
		)).To(Succeed())
	})
	Expect(err).NotTo(HaveOccurred())

	with := "correct"
	if t.flaw != "" {
		with = "flawed"
	}
	if slices.Contains(CurrentSpecReport().Labels(), "store") {
		with = strings.TrimSpace("store " + t.flaw)
	}
	if slices.Contains(CurrentSpecReport().Labels(), "shrunk") {
		with += ", as shrunk"
	}
	AddReportEntry(rowEntry, fmt.Sprintf("| %s | %s | %s | %s | %s |", real.Scenario, with, outcome(simulated), outcome(real), real.Cluster), ReportEntryVisibilityNever)
	for _, result := range []*sim.Result{simulated, real} {
		Expect(result.Verdict).To(Equal(t.verdict), "%s", result)
		if t.check != "" {
			Expect(checks(result)).To(ContainElement(string(t.check)), "%s", result)
		}
	}
}

func checks(r *sim.Result) (names []string) {
	for _, f := range slices.Concat(r.Findings, r.Expected) {
		names = append(names, string(f.Check))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func outcome(r *sim.Result) string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", r.Verdict, strings.Join(checks(r), ", ")), ": ")
}

const rowEntry = "verdicts"

var _ = ReportAfterSuite("the table of verdicts", func(report Report) {
	var rows []string
	for _, spec := range report.SpecReports {
		for _, entry := range spec.ReportEntries {
			if entry.Name == rowEntry {
				rows = append(rows, entry.StringRepresentation())
			}
		}
	}
	slices.Sort(rows)
	table := "| Scenario | Operator | Simulated | Real | On |\n|---|---|---|---|---|\n" + strings.Join(rows, "\n") + "\n"
	fmt.Print(table)
	Expect(os.MkdirAll(*artifacts, 0o755)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(*artifacts, "verdicts.md"), []byte(table), 0o644)).To(Succeed())
})
