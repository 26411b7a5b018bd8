package sim_test

import (
	"testing"

	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

func reference(tb testing.TB, flaw string) sim.Options {
	tb.Helper()
	options, err := harness.Options(flaw)
	if err != nil {
		tb.Fatal(err)
	}
	return options
}

func load(tb testing.TB, path string) *sim.Scenario {
	tb.Helper()
	s, err := sim.Load(path)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func BenchmarkStandardScenario(b *testing.B) {
	s, options := load(b, "testdata/standard.yaml"), reference(b, "")
	run := func() {
		if result, err := sim.Run(b.Context(), s, options); err != nil || result.Verdict != sim.Passed {
			b.Fatal(result, err)
		}
	}
	run() // It compiles the CRDs and makes the twins.
	for b.Loop() {
		options.Seed++
		run()
	}
}
