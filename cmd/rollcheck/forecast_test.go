package main

import (
	"os"
	"strings"
	"testing"
)

func TestAForecastRefusesWhatHasNoLibrariesToRaise(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("script.yaml", []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"forecast":                    "no operator is named",
		"forecast --reference":        "has no libraries to raise",
		"forecast --libraries latest": `"latest" is not a version`,
		"forecast --operator true --install script.yaml --deployment none -f script.yaml": "it is not built from Go source",
	} {
		if status, _, stderr := command(t, line); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: want status 2 and %q, got %d:\n%s", line, want, status, stderr)
		}
	}
}
