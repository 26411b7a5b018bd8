//go:build nightly

package fuzz_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/reference/flawed"
	"github.com/rollcheck/rollcheck/sim"
)

var (
	seeds    = flag.Int("seeds", 10, "how many seeds to search for each flaw with")
	duration = flag.Duration("duration", time.Minute, "how long each search for a flaw may take")
	runs     = flag.Int("runs", 2000, "how many scenarios to try on the StatefulSet operator")
	seed     = flag.Uint64("seed", 1, "the first seed")
	workers  = flag.Int("workers", 0, "how many worker processes to use; with 0, one for each core")
	dir      = flag.String("dir", "../rollcheck-fuzz", "where to save what is found")
)

func TestSoundnessOnAStatefulSetOperator(t *testing.T) {
	report, err := fuzz.Search(t.Context(), cacheOptions(cacheOperator{}), fuzz.Plan{
		Seed: *seed, Runs: *runs, KeepGoing: true, Dir: filepath.Join(*dir, "statefulset"), Worker: worker(t), Workers: *workers, Progress: t.Output(),
	})
	if err != nil {
		t.Fatal(err)
	}
	if t.Log(report); report.Verdict != sim.Passed {
		t.Fail()
	}
}

// TestPower prints a table of how soon each flaw is found. Each search is the one that
// "rollcheck fuzz --flaw NAME --check CHECK --duration 60s --seed N" makes.
func TestPower(t *testing.T) {
	table := "| Flaw | Report | Found | Runs | Seconds | CPU seconds | Steps | Replays |\n|---|---|--:|--:|--:|--:|--:|--:|\n"
	var allSteps []float64
	for _, flaw := range flawed.All() {
		t.Run(flaw.Name, func(t *testing.T) {
			row, steps := measure(t, flaw)
			t.Log(row)
			table, allSteps = table+row+"\n", append(allSteps, steps...)
		})
	}
	fmt.Printf("\n%s\nMedian steps: %g\n", table, median(allSteps))
	if median(allSteps) > 6 {
		t.Error("shrunk scenarios should have a median of at most 6 steps")
	}
}

func measure(t *testing.T, flaw flawed.Flaw) (row string, steps []float64) {
	var runs, seconds, cpu []float64
	var replays sim.Replay
	options := referenceOptions(t, flaw.Name, sim.Check(flaw.Check))
	for n := range uint64(*seeds) {
		before := workersCPU(t)
		report, err := fuzz.Search(t.Context(), options, fuzz.Plan{
			Seed: *seed + n, Duration: *duration, Dir: filepath.Join(*dir, "power", flaw.Name), Worker: worker(t), Workers: *workers,
		})
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Findings) == 0 {
			t.Logf("seed %d: not found in %d runs and %.0f CPU seconds", *seed+n, report.Runs, workersCPU(t)-before)
			continue
		}
		f := report.Findings[0]
		if result := replay(t, f, referenceOptions(t, "")); len(result.Findings) > 0 {
			t.Errorf("seed %d: %s has findings without the flaw too:\n%s", *seed+n, f.Scenario, result)
			continue
		}
		// A search cuts slow replays short.
		for ; f.Replay.Runs < 20; f.Replay.Runs++ {
			if again := replay(t, f, options); slices.ContainsFunc(again.Findings, func(g sim.Finding) bool { return g.Summary == f.Summary }) {
				f.Replay.Reproduced++
			}
		}
		runs, seconds, steps = append(runs, float64(f.Run)), append(seconds, f.Seconds), append(steps, float64(f.Steps))
		cpu = append(cpu, workersCPU(t)-before)
		replays.Runs, replays.Reproduced = replays.Runs+f.Replay.Runs, replays.Reproduced+f.Replay.Reproduced
		t.Logf("seed %d: run %d, %.0f s, %.0f CPU seconds with shrinking, %d steps", *seed+n, f.Run, f.Seconds, cpu[len(cpu)-1], f.Steps)
	}
	if 10*len(runs) < 9**seeds || replays.Reproduced < replays.Runs {
		t.Error("it should be found for 9 seeds in 10, and always replay")
	}
	parts := strings.Split(flaw.Report, "/")
	return fmt.Sprintf("| `%s` | [%s %s](%s) | %d/%d | %.0f | %.0f | %.0f | %g | %d/%d |", flaw.Name, parts[len(parts)-3], parts[len(parts)-1], flaw.Report,
		len(runs), *seeds, median(runs), median(seconds), median(cpu), median(steps), replays.Reproduced, replays.Runs), steps
}

func workersCPU(t *testing.T) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
