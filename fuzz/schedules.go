package fuzz

import (
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

// A run of a small scenario makes a few hundred choices, of a byte each.
const (
	corpusSize = 4
	choices    = 2048
)

// Schedules makes f a fuzz target whose input decides the schedule and the
// faults under which a scenario runs. An input fails unless its run passes.
// Without -fuzz, the scenario runs as written and under a few fixed inputs.
func Schedules(f *testing.F, s *sim.Scenario, o sim.Options) {
	f.Helper()
	o.Faults, o.Choices = true, []byte{}
	// The fuzzer kills an input that takes ten seconds, so manifests are compiled
	// and twins made here.
	mustPass(f, s, o)
	spareMinimizing()
	addSeeds(f, corpusSize, choices)
	f.Fuzz(func(t *testing.T, input []byte) {
		run := o
		run.Choices = append([]byte{}, input...)
		mustPass(t, s, run)
	})
}

func mustPass(tb testing.TB, s *sim.Scenario, o sim.Options) {
	tb.Helper()
	result, err := sim.Run(tb.Context(), s, o)
	if err != nil {
		tb.Fatal(err)
	}
	if result.Verdict != sim.Passed {
		tb.Fatal(result)
	}
}
