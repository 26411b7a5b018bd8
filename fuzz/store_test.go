//go:build nightly

package fuzz_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/reference/store/catalogue"
)

// TestPowerOnTheStore searches as a user would: with the program, and with no check named.
func TestPowerOnTheStore(t *testing.T) {
	programs := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", programs, "../cmd/rollcheck", "../reference/store").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("PATH", programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	// A finding is the flaw's doing only if the same search has none without it.
	t.Run("correct", func(t *testing.T) {
		if found := searchStore(t, "correct", *seed, []string{"--release", "old=store", "--release", "new=FLAW= store"}); len(found) > 0 {
			t.Errorf("the correct store has findings: %+v", found)
		}
	})
	table := "| Flaw | Found | Runs | Seconds |\n|---|--:|--:|--:|\n"
	for _, flaw := range catalogue.Flaws {
		t.Run(flaw.Name, func(t *testing.T) {
			releases := []string{"--release", "new=FLAW=" + flaw.Name + " store"}
			if flaw.NeedsUpgrade {
				releases = append([]string{"--release", "old=store"}, releases...)
			}
			var runs, seconds []float64
			for n := range uint64(*seeds) {
				found := searchStore(t, filepath.Join(flaw.Name, fmt.Sprint(*seed+n)), *seed+n, releases)
				t.Logf("seed %d: %+v", *seed+n, found)
				if i := slices.IndexFunc(found, func(f storeFinding) bool { return f.Check == flaw.Check }); i >= 0 {
					runs, seconds = append(runs, found[i].Run), append(seconds, found[i].Seconds)
				}
			}
			if 10*len(runs) < 9**seeds {
				t.Error("it should be found for 9 seeds in 10")
			}
			table += fmt.Sprintf("| `%s` | %d/%d | %.0f | %.0f |\n", flaw.Name, len(runs), *seeds, median(runs), median(seconds))
		})
	}
	fmt.Printf("\n%s", table)
}

type storeFinding struct {
	Check, Summary string
	Run, Seconds   float64
}

func searchStore(t *testing.T, name string, seed uint64, releases []string) []storeFinding {
	folder, err := filepath.Abs(filepath.Join(*dir, "store-power", name))
	if err == nil {
		err = os.RemoveAll(folder)
	}
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"fuzz", "--config", "search.yaml", "--output", "json", "--seed", fmt.Sprint(seed), "--duration", duration.Round(time.Second).String(), "--dir", folder}
	search := exec.CommandContext(t.Context(), "rollcheck", append(args, releases...)...)
	search.Dir = "../reference/store"
	search.Stderr = interrupter{search}
	// Findings give an exit status of 1, so the output says whether the search worked.
	output, exit := search.Output()
	var report struct {
		Runs     int
		Findings []storeFinding
	}
	if err := json.Unmarshal(output, &report); err != nil || report.Runs == 0 {
		t.Fatalf("the search ended with %v:\n%s", exit, output)
	}
	return report.Findings
}

// interrupter reads a search's progress, and ends it at its first finding. Shrinking that would
// take longer than the search.
type interrupter struct{ search *exec.Cmd }

func (i interrupter) Write(progress []byte) (int, error) {
	if bytes.Contains(progress, []byte("; shrinking ")) {
		_ = i.search.Process.Signal(os.Interrupt) // It may have ended already.
	}
	return len(progress), nil
}
