//go:build e2e

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

func BenchmarkWorkers(b *testing.B) {
	const runs = 400
	options := fuzz.Options{Sim: must(harness.Options("")), FS: reference.Manifests, Samples: []string{"samples"}}
	search := func(workers int) time.Duration {
		return timed(1, func() {
			report := must(fuzz.Search(b.Context(), options, fuzz.Plan{
				Seed: 1, Runs: runs, Dir: b.TempDir(), Workers: workers, Worker: []string{os.Args[0], "-test.run=^$", "-test.bench=^" + b.Name() + "$"},
			}))
			if report.Verdict != sim.Passed || report.Runs != runs {
				b.Fatal(report)
			}
		})
	}
	one, two := search(1), search(2)
	goal{atLeast: 1.7}.judge(b, "runs a second with two workers / with one", float64(one)/float64(two),
		fmt.Sprintf("%.1f / %.1f", runs/two.Seconds(), runs/one.Seconds()))
}
