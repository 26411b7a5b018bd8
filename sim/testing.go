package sim

import (
	"fmt"
	"testing"
)

// Test runs a scenario file as subtests: as written, and then under that many
// more seeds, every other one with random faults. It stops at the first run that
// does not pass, and says how to repeat it. Seeds count up from o.Seed.
func Test(t *testing.T, path string, seeds int, o Options) {
	t.Helper()
	s, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for n := range max(seeds, 0) + 1 {
		run := o
		run.Seed += uint64(n)
		run.Faults = o.Faults || n%2 == 1
		if !t.Run(fmt.Sprintf("%s/seed=%d", s.Name(), run.Seed), func(t *testing.T) { testRun(t, s, run, n == 0) }) {
			return
		}
	}
}

// TestUpgrade runs an upgrade's scenarios as a test, and logs what each switch
// of release did to pods.
func TestUpgrade(t *testing.T, u Upgrade, o Options) {
	t.Helper()
	scenarios, err := u.Scenarios(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	if u.State == "" && len(o.Releases) == 1 {
		t.Fatal("an upgrade needs two releases, or one and a State")
	}
	for _, s := range scenarios {
		testRun(t, s, o, true)
	}
}

func testRun(t *testing.T, s *Scenario, o Options, report bool) {
	t.Helper()
	switch result, err := Run(t.Context(), s, o); {
	case err != nil:
		t.Fatal(err)
	case result.Verdict != Passed:
		t.Fatalf("%s\n\n  rerun: go test -run '^%s$'", result, t.Name())
	case report:
		t.Log(result)
	}
}
