package fuzz_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/sim"
)

func TestGoFuzzEndsWithAScenarioFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata", "cache"), os.DirFS("testdata/cache")); err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "-test.run=^$", "-test.fuzz=FuzzStatefulSetOperator", "-test.fuzztime=2000x", "-test.parallel=1",
		"-test.fuzzcachedir="+t.TempDir(), "-forgets-settings")
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(dir, "testdata", "rollcheck", "missed-rollout-*.yaml"))
	if err == nil || len(files) != 1 || !strings.Contains(string(output), filepath.Base(files[0])+" (3 steps; 20 of 20 replays show it)") {
		t.Fatalf("it saved %v, and printed:\n%s", files, output)
	}
	if result := replay(t, fuzz.Finding{Scenario: files[0]}, forgetful); result.Verdict != sim.Findings {
		t.Error(result)
	}
}
