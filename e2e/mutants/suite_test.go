//go:build e2e

package mutants

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

var programs = flag.String("programs", "../../.tools/kubernetes", "folder that holds VERSION/bin for each Kubernetes version")

// difference is how a spec fails that has compared two clusters. A control plane
// that would not start must not count as a catch.
var difference = regexp.MustCompile(`(?s)\[FAILED\].*(scripts differ|they differ)`)

func TestConformanceNoticesEachMutant(t *testing.T) {
	dir := t.TempDir()
	overlay, err := writeOverlay(dir, mutants)
	if err != nil {
		t.Fatal(err)
	}
	suite := filepath.Join(dir, "e2e.test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet", "off", "-tags", "e2e", "-overlay", overlay, "-o", suite, "..").CombinedOutput(); err != nil {
		t.Fatalf("building the mutants: %v\n%s", err, output)
	}
	folder, err := filepath.Abs(*programs)
	if err != nil {
		t.Fatal(err)
	}

	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), suite, "-programs", folder, "-only", m.kind,
				"-ginkgo.label-filter", m.label, "-ginkgo.fail-fast", "-ginkgo.no-color")
			cmd.Dir, cmd.Env = "..", append(os.Environ(), variable+"="+m.name)
			switch output, err := cmd.CombinedOutput(); {
			case err == nil:
				t.Errorf("the suite passes without %s of internal/simcluster/%s", m.statement+m.condition, m.file)
			case !difference.Match(output):
				t.Errorf("the suite failed, but not over a difference: %v\n%s", err, output)
			}
		})
	}
}
