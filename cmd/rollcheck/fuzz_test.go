package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/search/workers"
)

// asCommand makes the test binary be rollcheck, as it must for a search's workers.
const asCommand = "ROLLCHECK_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" || workers.Serving() {
		main()
	}
	m.Run()
}

func TestFuzzRefusesBadInput(t *testing.T) {
	for line, want := range map[string]string{
		"fuzz --shard 5":                             "I/N",
		"fuzz --reference --shard 5/4":               "no shard 5 of 4",
		"fuzz --runs 0":                              "above zero",
		"fuzz --flaw nonsense":                       "deep-equal",
		"fuzz --reference --without scalng":          `did you mean "scaling"?`,
		"fuzz --reference --pin .spec.replicas":      "PATH=VALUE",
		"fuzz --reference --values .spec.replicas=3": "PATH=[A,B]",
		"fuzz --reference --exclude .spec.role":      `did you mean "roles"?`,
		"fuzz --reference -f absent.yaml":            "no such file",
		"merge ../../docs":                           "no search has saved",
	} {
		if status, _, stderr := command(t, line); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: want status 2 and %q, got %d:\n%s", line, want, status, stderr)
		}
	}
}

func TestAKilledSearchLosesNoFinding(t *testing.T) {
	dir := t.TempDir()
	line := "fuzz --flaw ignores-mounts --check missed-rollout --runs 300 --workers 1 --pin .spec.replicas=1 --dir " + dir
	first := exec.Command(os.Args[0], strings.Fields(line)...)
	first.Env = append(os.Environ(), asCommand+"=1")
	progress, err := first.StderrPipe()
	if err == nil {
		err = first.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan() && !strings.Contains(lines.Text(), "shrinking"); {
		t.Log(lines.Text())
	}
	if err := first.Process.Kill(); err != nil || first.Wait() == nil {
		t.Fatal("it was not killed: ", err)
	}
	if status, stdout, _ := command(t, "merge "+dir); status != 1 {
		t.Fatalf("what it left has status %d:\n%s", status, stdout)
	}

	status, stdout, stderr := command(t, line+" --output json")
	var report struct {
		Verdict  string
		Findings []struct {
			Check, Rerun string
			Steps        int
		}
	}
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != 1 || !strings.Contains(stderr, "resuming") {
		t.Fatalf("status %d: %v\n%s%s", status, err, stdout, stderr)
	}
	if len(report.Findings) != 1 || report.Findings[0].Check != "missed-rollout" || report.Findings[0].Steps != 3 {
		t.Fatal(stdout)
	}
	rerun := strings.TrimPrefix(report.Findings[0].Rerun, "rollcheck ")
	for line, want := range map[string]int{rerun: 1, strings.Replace(rerun, "--flaw ignores-mounts", "--reference", 1): 0} {
		if status, stdout, _ := command(t, line); status != want {
			t.Errorf("%s: status %d, want %d:\n%s", line, status, want, stdout)
		}
	}
}
