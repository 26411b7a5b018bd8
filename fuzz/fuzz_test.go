package fuzz_test

import (
	"flag"
	"sync"
	"testing"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

// go test ./fuzz -run '^$' -fuzz FuzzMissedRollouts -flaw ignores-mounts
var flaw = flag.String("flaw", "", "switch this flaw into the reference operator")

// Tests share the releases, and so their compiled manifests and their twins.
var harnesses sync.Map

func referenceOptions(tb testing.TB, flaw string, checks ...sim.Check) fuzz.Options {
	tb.Helper()
	made, err := harness.Options(flaw)
	if err != nil {
		tb.Fatal(err)
	}
	shared, _ := harnesses.LoadOrStore(flaw, made)
	o := fuzz.Options{Sim: shared.(sim.Options), Samples: []string{"samples"}, FS: reference.Manifests}
	o.Sim.Checks = checks
	return o
}

func FuzzSpuriousRollouts(f *testing.F) {
	fuzz.Target(f, referenceOptions(f, *flaw, sim.SpuriousRollout))
}

func FuzzMissedRollouts(f *testing.F) {
	fuzz.Target(f, referenceOptions(f, *flaw, sim.MissedRollout))
}

// With few other features, most steps switch the release.
func FuzzReleaseSequences(f *testing.F) {
	o := referenceOptions(f, *flaw)
	o.Without = []string{
		"fields", "templates", "scaling", "restarts", "bad-images", "many-edits", "config", "storage", "bystanders", "large-objects",
		"recreation", "foreign-owners", "pod-failures", "finalizers", "node-failures", "injections",
	}
	fuzz.Target(f, o)
}

func FuzzSchedules(f *testing.F) {
	s, err := sim.Load("testdata/rollout.yaml")
	if err != nil {
		f.Fatal(err)
	}
	fuzz.Schedules(f, s, referenceOptions(f, *flaw).Sim)
}

func FuzzAllChecks(f *testing.F) { fuzz.Target(f, referenceOptions(f, *flaw)) }
