package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// actionScript returns what a step of the GitHub Action runs.
func actionScript(t *testing.T, id string) string {
	t.Helper()
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	if err := yaml.Unmarshal(must(os.ReadFile(filepath.Join(repository, "action.yml"))), &action); err != nil {
		t.Fatal(err)
	}
	for _, step := range action.Runs.Steps {
		if step.ID == id {
			return step.Run
		}
	}
	t.Fatalf("action.yml has no step %q", id)
	return ""
}

func TestTheActionGivesTheVerdictAndASummary(t *testing.T) {
	for _, c := range []struct {
		args             string
		status           int
		verdict, summary string
	}{
		{"run ignores-mounts", 0, "passed", "rollcheck: passed"},
		{"run ignores-mounts\n--flaw 'ignores-mounts'", 1, "findings", "missed-rollout"},
		{`run "$(echo two) words.yaml"`, 2, "inconclusive", "$(echo two) words.yaml"},
		{"upgrade --help", 2, "inconclusive", ""},
	} {
		temp := t.TempDir()
		program := filepath.Join(temp, "rollcheck-bin", "rollcheck")
		if err := errors.Join(os.Mkdir(filepath.Dir(program), 0o755), os.Symlink(must(os.Executable()), program)); err != nil {
			t.Fatal(err)
		}
		outputFile := filepath.Join(temp, "output")
		summaryFile := filepath.Join(temp, "summary")
		// This is how a runner starts bash.
		step := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", actionScript(t, "check"))
		step.Env = append(os.Environ(), asCommand+"=1", "ARGS="+c.args, "RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+outputFile, "GITHUB_STEP_SUMMARY="+summaryFile)
		printed, err := step.CombinedOutput()
		if step.ProcessState.ExitCode() != c.status {
			t.Fatalf("%s: want status %d, got %v:\n%s", c.args, c.status, err, printed)
		}
		if outputs := string(must(os.ReadFile(outputFile))); !strings.Contains(outputs, "verdict="+c.verdict+"\n") {
			t.Errorf("%s: the outputs are:\n%s", c.args, outputs)
		}
		if summary, _ := os.ReadFile(summaryFile); !strings.Contains(string(summary), c.summary) {
			t.Errorf("%s: want %q in the summary:\n%s", c.args, c.summary, summary)
		}
	}
}
