//go:build e2e

package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/rollcheck/rollcheck"

// sh runs a script, which must end with a status and have printed some texts.
func sh(t *testing.T, folder, script string, status int, texts ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: want status %d, got %v:\n%s", script, status, err, output)
	}
	for _, text := range texts {
		if !strings.Contains(string(output), text) {
			t.Errorf("%s: want %q in:\n%s", script, text, output)
		}
	}
}

// publish makes a clone stand for the module's URL, and returns its folder.
func publish(t *testing.T) string {
	clone := t.TempDir()
	sh(t, "../..", "git clone --quiet --no-tags . "+clone, 0)
	for name, value := range map[string]string{
		"GOPRIVATE": module, "GIT_ALLOW_PROTOCOL": "file", "ROLLCHECK_CACHE": t.TempDir(),
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + clone + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	return clone
}

// operator returns a repository as kubebuilder lays it out, with the tag v1.4.0.
func operator(t *testing.T, clone string) string {
	repository := t.TempDir()
	sh(t, repository, "cp -R "+clone+`/examples/kubebuilder/. . && rm -r test
git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first && git tag v1.4.0`, 0)
	return repository
}

// block returns a page's first code block that starts with some text.
func block(t *testing.T, clone, page, start string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(clone, page))
	found := regexp.MustCompile("(?ms)^```\\w+\n(" + regexp.QuoteMeta(start) + ".*?)^```").FindSubmatch(text)
	if found == nil {
		t.Fatalf("%s has no block that starts with %q: %v", page, start, err)
	}
	return string(found[1])
}

func doesItsJob(t *testing.T, clone, bin string) (repository string) {
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	sh(t, t.TempDir(), "rollcheck run", 0, " passed, 0 with findings")
	sh(t, t.TempDir(), "rollcheck upgrade --flaw no-downgrade --report r.html", 1, "spurious-rollout")
	repository = operator(t, clone)
	sh(t, repository, "rollcheck upgrade --from v1.4.0", 0, "v1.4.0 → current", "0 of 3")
	return repository
}

func TestFromAnArchive(t *testing.T) {
	clone, dist, bin := publish(t), t.TempDir(), t.TempDir()
	sh(t, clone, fmt.Sprintf("make dist VERSION=v9.9.9 PLATFORMS=%s/%s DIST=%s", runtime.GOOS, runtime.GOARCH, dist), 0)
	sh(t, bin, "tar -xzf "+dist+"/rollcheck-*.tar.gz && ./rollcheck --version", 0, "v9.9.9")
	doesItsJob(t, clone, bin)
}

func TestFromAGitURL(t *testing.T) {
	clone, bin := publish(t), t.TempDir()
	t.Setenv("GOBIN", bin)
	sh(t, t.TempDir(), "go install "+module+"/cmd/rollcheck@latest", 0)
	repository := doesItsJob(t, clone, bin)

	sh(t, repository, "mkdir -p test/rollout/testdata\n"+block(t, clone, "docs/upgrades.md", "rollcheck save"), 0, "saved")
	sh(t, repository, "rollcheck upgrade --state test/rollout/testdata/v1.4.0.yaml --to .", 0, "0 of 3")
	sh(t, repository, "rollcheck fuzz --workers 6", 0, "passed: 0 findings")
}

func TestAsALibrary(t *testing.T) {
	const page = "docs/testing-your-operator.md"
	clone := publish(t)
	repository := operator(t, clone)
	sh(t, repository, block(t, clone, page, "mkdir"), 0)
	folder := filepath.Join(repository, "test", "rollout")
	for name, start := range map[string]string{"rollout_test.go": "package rollout", "rollout.yaml": "version: 1"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(block(t, clone, page, start)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// Only the operator itself is replaced.
	sh(t, folder, `go mod tidy && go test -v && test "$(grep -c '=>' go.mod)" = 1`, 0, "--- PASS: TestRollout")
}
