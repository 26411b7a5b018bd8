package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/generate"
	"github.com/rollcheck/rollcheck/sim"
)

const (
	// A scenario takes a couple of hundred choices, of a byte each.
	seedInputs, inputLength = 4, 256
	// An input of up to shortInput bytes is a seed instead. A mutation changes little
	// of a long input's scenario, and all of a short one's.
	shortInput = 32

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
	subject, err := newSubject(f.Context(), o)
	if err != nil {
		f.Fatal(err)
	}
	t := target{newPool(subject, 1, nil), filepath.Join("testdata", "rollcheck")}
	// This also compiles the manifests, which is too slow to do in an input.
	surveys, outcomes, err := t.survey(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	if !inFuzzWorker() {
		for i, s := range surveys {
			t.failOn(f, s.Draft, outcomes[i])
		}
		t.mustRoll(f, outcomes)
		leads := f.TempDir()
		f.Setenv(leadsVariable, leads)
		defer t.collect(f, leads)
		spareMinimizing()
	}
	addSeeds(f, seedInputs, inputLength)
	for n := range seedInputs {
		f.Add(make([]byte, 8+n))
	}
	f.Fuzz(t.test)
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

type target struct {
	*pool
	dir string
}

func (t target) test(test *testing.T, input []byte) {
	ctx := test.Context()
	if inFuzzWorker() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, inputLimit)
		defer cancel()
	}
	stream := choice.FromBytes(input)
	if len(input) <= shortInput {
		stream = choice.FromSeed(uint64(crc32.ChecksumIEEE(bytes.Trim(input, "\x00"))))
	}
	again := stream.OneIn(3)
	d, o, err := t.try(ctx, t.Generate(stream), false)
	if again && err == nil && o.Verdict == sim.Passed {
		d, o, err = t.try(ctx, t.Vary(generate.Tried{Draft: d, Seen: o.Seen}, stream), false)
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		test.Fatal(err)
	}
	t.failOn(test, d, o)
}

func (t target) failOn(tb testing.TB, d draft.Draft, o outcome) {
	tb.Helper()
	if len(o.Findings) == 0 {
		return
	}
	l := newLead(o.Findings[0], d, o, t.dir, nil)
	if !inFuzzWorker() {
		t.report(tb, *l)
		tb.FailNow()
	}
	text, err := json.Marshal(l)
	if err == nil {
		err = writeFile(filepath.Join(os.Getenv(leadsVariable), digest(l)+".json"), text)
	}
	if err != nil {
		tb.Error(err)
	}
	tb.Fatalf("%s: %s", l.Check, l.Summary)
}

// collect reports the first lead that a fuzzing process left.
func (t target) collect(f *testing.F, dir string) {
	f.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*.json")) // The pattern is valid.
	if len(files) == 0 {
		return
	}
	var l lead
	text, err := os.ReadFile(files[0])
	if err == nil {
		err = kjson.Unmarshal(text, &l)
	}
	if err != nil {
		f.Fatal(err)
	}
	t.report(f, l)
}

func (t target) report(tb testing.TB, l lead) {
	tb.Helper()
	err := l.save()
	if err == nil {
		l = t.refine(tb.Context(), l, 2*time.Minute)
		err = l.save()
	}
	if tb.Errorf("\n%s", l.Finding); err != nil {
		tb.Error(err)
	}
}

func (t target) mustRoll(f *testing.F, surveys []outcome) {
	f.Helper()
	const tries = 50
	rolled := func(o outcome) bool {
		return o.Verdict == sim.Passed && slices.Contains(o.Seen.Situations, coverage.Rollout)
	}
	for seed, found := uint64(1), slices.ContainsFunc(surveys, rolled); !found; seed++ {
		d, o, err := t.try(f.Context(), t.Generate(choice.FromSeed(seed)), false)
		if err != nil {
			f.Fatal(err)
		}
		t.failOn(f, d, o)
		if found = rolled(o); !found && seed == tries {
			f.Fatalf("inconclusive: in %d scenarios no edit replaced a pod, so no rollout would be tested\n%s", tries, &surveys[len(surveys)-1].Result)
		}
	}
}
