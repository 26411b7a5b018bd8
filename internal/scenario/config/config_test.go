package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// testdata/version-1.yaml must load for ever, and must not be edited.
func TestVersion1Loads(t *testing.T) {
	got, err := Load("testdata/version-1.yaml")
	want := Config{
		Version: 1,
		Releases: []Release{
			{Command: "v1.4.0", Dir: "testdata"},
			{Name: "new", Command: "bin/manager --fast", Install: []string{"testdata/deploy"}, Deployment: "op/main", Dir: "testdata"},
		},
		Install: []string{"//config/default"}, Deployment: "op",
		Samples: []string{"samples"}, State: "testdata/dump.yaml", Scenarios: []string{"testdata/stories"},
		Kubernetes: "1.30", NoRollback: true, Quiet: Duration{2 * time.Second}, Checks: []string{"crash"},
		Declarations: []declare.Declaration{{Kind: "App", MaxUnavailable: "1"}},
		Waivers:      []check.Waiver{{Check: "crash", Reason: "known"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"samples: [a]":                        `rollcheck.yaml:1: start the file with "version: 1"`,
		"version: 2\nfuture: true":            "version 1, not 2",
		"version: 1\nsamplez: [a]":            `rollcheck.yaml:2: unknown field "samplez"; did you mean "samples"?`,
		"version: 1\ninstall: a":              "rollcheck.yaml:2: expected a list",
		"version: 1\nquietPeriod: soon":       "expected a duration",
		"version: 1\nreleases: [{name: a}]":   "release 1 needs a command",
		"version: 1\nwaive: [{check: crash}]": "needs a reason",
	} {
		file := filepath.Join(t.TempDir(), DefaultFile)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
