//go:build nightly

package scenarios_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/reference/flawed"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/scenarios"
	"github.com/rollcheck/rollcheck/sim"
)

var busy = flag.Int("busy", 0, "run so many busy loops beside the commands")

// A command's verdict must depend neither on its being a command, nor on the machine's load.
func TestCommandsGetTheVerdictsOfFunctions(t *testing.T) {
	program := filepath.Join(t.TempDir(), "groupset-operator")
	if output, err := exec.Command("go", "build", "-o", program, "../reference/cmd/groupset-operator").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for range *busy {
		loop := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		if err := loop.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = loop.Wait() })
	}
	for _, flaw := range flawed.All() {
		for name, mistake := range map[string]string{"correct": "", "flawed": flaw.Name} {
			t.Run(flaw.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				want := resultOf(t, flaw.Name, mistake, "")
				got := resultOf(t, flaw.Name, mistake, program)
				tripped := checksOf(got).Has(sim.Check(flaw.Check))
				if got.Clock != "skipping" || got.Verdict != want.Verdict || tripped != (mistake != "") {
					t.Errorf("in process:\n%s\n\nas a command, on the %s clock:\n%s", want, got.Clock, got)
				}
			})
		}
	}
}

// resultOf runs a scenario of the catalogue in process, or as a program if one is named.
func resultOf(t *testing.T, scenario, flaw, program string) *sim.Result {
	t.Helper()
	s, err := sim.LoadFS(scenarios.FS, scenario+".yaml")
	if err != nil {
		t.Fatal(err)
	}
	options, err := harness.Options(flaw)
	if err != nil {
		t.Fatal(err)
	}
	if program != "" {
		for i, r := range options.Releases {
			command := program + " --leader-elect --release=" + r.Name + " --flaw=" + flaw
			options.Releases[i] = &sim.Release{Name: r.Name, Command: command, FS: r.FS, Install: r.Install}
		}
	}
	result, err := sim.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func checksOf(result *sim.Result) sets.Set[sim.Check] {
	checks := sets.New[sim.Check]()
	for _, f := range result.Findings {
		checks.Insert(f.Check)
	}
	return checks
}
