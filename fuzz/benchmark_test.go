package fuzz_test

import (
	"testing"

	"github.com/rollcheck/rollcheck/fuzz"
)

// An operation is one generated scenario, with its twins and all checks.
func BenchmarkSearch(b *testing.B) {
	report, err := fuzz.Search(b.Context(), referenceOptions(b, ""), fuzz.Plan{Runs: b.N, KeepGoing: true, Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	b.Log(report)
}
