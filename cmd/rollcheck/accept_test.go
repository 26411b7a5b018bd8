package main

import (
	"os"
	"strings"
	"testing"
)

func TestAcceptedFindingsPassUntilTheyAreStale(t *testing.T) {
	t.Chdir(t.TempDir())
	for file, text := range map[string]string{"rollcheck.yaml": "version: 1\nstate: state.yaml", "state.yaml": string(storedUnderV2(t)), "podless.yaml": script} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const upgrade = "upgrade --config rollcheck.yaml --from v3 --watch 1m "
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"upgrade --flaw hash-sees-default --accept", 2, "give --config"},
		{upgrade + "--flaw hash-sees-default", 1, "only a hash changed"},
		{upgrade + "--flaw hash-sees-default --accept", 0, "wrote rollcheck.accepted.yaml: 1 added"},
		{upgrade + "--flaw hash-sees-default", 0, "accepted: spurious-rollout"},
		{upgrade + "--reference", 0, "accepted, but no longer found: rollcheck.accepted.yaml:16: spurious-rollout: .metadata.labels"},
		{upgrade + "--reference --from v2 -f podless.yaml --accept", 2, "was not written, since a run was inconclusive"},
		{upgrade + "--reference --accept", 0, "0 added, 1 stale removed"},
	} {
		status, stdout, stderr := command(t, c.line)
		if status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Fatalf("%s: want status %d and %q, got %d:\n%s%s", c.line, c.status, c.want, status, stdout, stderr)
		}
	}
}
