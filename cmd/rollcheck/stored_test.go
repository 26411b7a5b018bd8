package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The folders of testdata/version-1 are as searches of the first release left them. They
// must open for ever, and must not be edited.

func TestASearchOfVersion1IsMerged(t *testing.T) {
	for folder, want := range map[string]struct {
		status int
		text   string
	}{
		"found":  {1, "missed-rollout: an edit never reached the pods"},
		"crash":  {1, "in controller.(*Reconciler).setOf"},
		"passed": {2, "0 findings in 6 runs"},
	} {
		if status, stdout, stderr := command(t, "merge testdata/version-1/"+folder); status != want.status || !strings.Contains(stdout, want.text) {
			t.Errorf("%s: want status %d and %q, got %d:\n%s%s", folder, want.status, want.text, status, stdout, stderr)
		}
	}
}

func TestAScenarioOfVersion1ShowsItsFinding(t *testing.T) {
	for line, want := range map[string]int{
		"run testdata/version-1/found --flaw ignores-mounts":      1,
		"run testdata/version-1/found":                            0,
		"run testdata/version-1/crash --flaw nil-controller-flag": 1,
	} {
		if status, stdout, stderr := command(t, line); status != want {
			t.Errorf("%s: want status %d, got %d:\n%s%s", line, want, status, stdout, stderr)
		}
	}
}

func TestAnInterruptedSearchOfVersion1KeepsItsFinding(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/version-1/found")); err != nil {
		t.Fatal(err)
	}
	record := must(filepath.Glob(filepath.Join(dir, "search-*.json")))[0]
	interrupted := bytes.Replace(must(os.ReadFile(record)), []byte(`"finished":true`), []byte(`"finished":false`), 1)
	if err := os.WriteFile(record, interrupted, 0o600); err != nil {
		t.Fatal(err)
	}
	status, stdout, stderr := command(t, "fuzz --flaw ignores-mounts --seed 1 --runs 1 --workers 1 --dir "+dir)
	if status != 1 || !strings.Contains(stdout, "missed-rollout-81283545.yaml") {
		t.Errorf("got status %d:\n%s%s", status, stdout, stderr)
	}
}

func TestAMergeNamesAScenarioWhereItIsNow(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "shard 1")
	if err := os.CopyFS(dir, os.DirFS("testdata/version-1/found")); err != nil {
		t.Fatal(err)
	}
	want := "rollcheck run '" + dir + "/missed-rollout-81283545.yaml' --flaw"
	if printed := runArgs(t, 1, "merge", dir); !strings.Contains(printed, want) || strings.Contains(printed, "found/") {
		t.Errorf("want %s, and no earlier path, in:\n%s", want, printed)
	}
}
