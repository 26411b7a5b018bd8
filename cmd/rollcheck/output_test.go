package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rollcheck/rollcheck/internal/report"
)

func TestEachReportHasTheFinding(t *testing.T) {
	for _, line := range []string{"run ignores-mounts --flaw ignores-mounts", "run absent.yaml", "merge ."} {
		want, files := "missed-rollout", []string{"r.html", "r.xml", "r.md"}
		if !strings.Contains(line, "--flaw") {
			want = "inconclusive"
		}
		for i := range files {
			files[i] = filepath.Join(t.TempDir(), files[i])
		}
		if status, _, _ := command(t, line+" --report "+strings.Join(files, " --report ")); status == 0 {
			t.Errorf("%s passed", line)
		}
		for _, file := range files {
			if text, err := os.ReadFile(file); !strings.Contains(string(text), want) {
				t.Errorf("%s: want %q in %s (%v):\n%s", line, want, file, err, text)
			}
		}
	}
}

func TestOnlyRollcheckCommandsTheTerminal(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scenario.yaml")
	const scenario = `{version: 1, name: "a\e[2J\nok    b", steps: [{release: v3}, {patch: {object: "ConfigMap/\e[2J\nstep", merge: {}}}]}`
	if err := os.WriteFile(file, []byte(scenario), 0o644); err != nil {
		t.Fatal(err)
	}
	_, stdout, trace := command(t, "run --trace "+file)
	if strings.Contains(stdout+trace, "\x1b") || !strings.Contains(stdout, `a\x1b[2J\nok`) || !strings.Contains(trace, `\x1b[2J\nstep`) {
		t.Errorf("got %q and %q", stdout, trace)
	}
}

func TestAReaderThatLeavesEarlyCostsNoReport(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "report.md")
	run := exec.CommandContext(t.Context(), must(os.Executable()), "run", "ignores-mounts", "--flaw", "ignores-mounts", "--report", file)
	run.Env, run.Stdout = append(os.Environ(), asCommand+"=1"), writer
	if err := run.Run(); run.ProcessState.ExitCode() != int(exitFindings) {
		t.Errorf("it ended with %v", err)
	}
	if text, err := os.ReadFile(file); !strings.Contains(string(text), "missed-rollout") {
		t.Errorf("got %v and:\n%s", err, text)
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"__complete run hash-s": "hash-sees-default\n:", "__complete fuzz --flaw=": "deep-equal\n", "__complete upgrade --check=": "bystander\n",
		"completion zsh": "#compdef rollcheck",
	} {
		if _, stdout, _ := command(t, line); !strings.Contains(stdout, want) {
			t.Errorf("%s: want %q in:\n%s", line, want, stdout)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestOutputThatIsLostIsAnError(t *testing.T) {
	for _, format := range report.Formats {
		var stderr bytes.Buffer
		if status := execute(t.Context(), []string{"run", "ignores-mounts", "-o", format}, fullDisk{}, &stderr); status != 2 || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: got status %d and %s", format, status, &stderr)
		}
	}
}
