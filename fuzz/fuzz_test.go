package fuzz_test

import (
	"flag"
	"testing"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

var flaw = flag.String("flaw", "", "switch this flaw into the reference operator")

// go test ./fuzz -fuzz FuzzSchedules [-flaw restart-ignores-progress]
func FuzzSchedules(f *testing.F) {
	options, err := harness.Options(*flaw)
	if err != nil {
		f.Fatal(err)
	}
	s, err := sim.Load("testdata/rollout.yaml")
	if err != nil {
		f.Fatal(err)
	}
	fuzz.Schedules(f, s, options)
}

func referenceOptions(tb testing.TB, flaw string, checks ...sim.Check) fuzz.Options {
	tb.Helper()
	options, err := harness.Options(flaw)
	if err != nil {
		tb.Fatal(err)
	}
	options.Checks = checks
	return fuzz.Options{Sim: options, Samples: []string{"samples"}, FS: reference.Manifests}
}
