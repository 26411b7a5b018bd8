package fuzz

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/search"
)

const (
	// A scenario takes a couple of hundred choices, of a byte each.
	seedInputs, inputLength = 4, 256

	// go test kills a fuzzing process whose input takes ten seconds. So an input is
	// given up before that, and its process leaves the shrinking to the one that
	// coordinates, by a file in the folder that leadsVariable names.
	inputLimit    = 7 * time.Second
	leadsVariable = "ROLLCHECK_FUZZ_LEADS"
)

// Target makes f a fuzz target whose input decides a scenario. An input fails if
// its run has a finding. The scenario is then shrunk and saved under
// testdata/rollcheck, beside the bytes that go test saves. Without -fuzz, a small
// seed corpus runs.
//
// Target fails at once if no edit replaces a pod, since it would test nothing.
func Target(f *testing.F, o Options) {
	f.Helper()
	explorer, err := search.NewExplorer(f.Context(), o.search(), filepath.Join("testdata", "rollcheck"))
	if err != nil {
		f.Fatal(err)
	}
	if !inFuzzWorker() {
		lead, err := explorer.Begin(f.Context())
		failOn(f, explorer, lead, err)
		leads := f.TempDir()
		f.Setenv(leadsVariable, leads)
		defer func() {
			lead, err := search.LeftIn(leads)
			failOn(f, explorer, lead, err)
		}()
		spareMinimizing()
	}
	addSeeds(f, seedInputs, inputLength)
	for n := range seedInputs {
		f.Add(make([]byte, 8+n))
	}
	f.Fuzz(func(t *testing.T, input []byte) { testInput(t, explorer, input) })
}

func addSeeds(f *testing.F, n, length int) {
	random := rand.NewChaCha8([32]byte{})
	for range n {
		input := make([]byte, length)
		_, _ = random.Read(input) // It cannot fail.
		f.Add(input)
	}
}

func inFuzzWorker() bool {
	f := flag.Lookup("test.fuzzworker")
	return f != nil && f.Value.String() == "true"
}

// spareMinimizing turns off go test's own minimizing, unless it was asked for. That
// would spend a minute on each input with new coverage.
func spareMinimizing() {
	const name = "test.fuzzminimizetime"
	asked := false
	flag.Visit(func(f *flag.Flag) { asked = asked || f.Name == name })
	if !asked {
		_ = flag.Set(name, "0s") // Without it, fuzzing is only slower.
	}
}

func testInput(t *testing.T, explorer *search.Explorer, input []byte) {
	if !inFuzzWorker() {
		lead, err := explorer.Try(t.Context(), input)
		failOn(t, explorer, lead, err)
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), inputLimit)
	defer cancel()
	lead, err := explorer.Try(ctx, input)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	if lead == nil {
		return
	}
	if err := lead.Leave(os.Getenv(leadsVariable)); err != nil {
		t.Error(err)
	}
	t.Fatalf("%s: %s", lead.Check, lead.Summary)
}

// failOn fails for an error, or for a lead once it is shrunk.
func failOn(tb testing.TB, explorer *search.Explorer, lead *search.Lead, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
	if lead == nil {
		return
	}
	found, err := explorer.Pursue(tb.Context(), lead)
	if err != nil {
		tb.Error(err)
	}
	tb.Fatalf("\n%s", found)
}
