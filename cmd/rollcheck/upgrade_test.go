package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestWhichReleasesAnUpgradeGoesThrough(t *testing.T) {
	const file = "version: 1\nreleases: [a, {command: b, install: [own]}]\ninstall: [shared]\n"
	for _, c := range []struct{ config, flags, want string }{
		{"", "--from v1.0", "v1.0 v1.0 [], current . []"},
		{"", "--from x/op --to y/op --install i --to-install t", "old x/op [i], new y/op [i t]"},
		{"", "--from-install f --from a --to b --to-install t --to c --to-install u", "a a [f], b b [t], c c [u]"},
		{"", "--from example.com/op@v1 --to example.com/op@v2", "v1 example.com/op@v1 [], v2 example.com/op@v2 []"},
		{"", "--state dump --to b --to-install t", "b b [t]"},
		{"", "--to b", "there is nothing to upgrade from; give --from CMD, or --state FILE"},
		{"", "--flaw no-downgrade --from v2", "v2  [config/v2], v3  [config/v3]"},
		{"", "--reference", "v1  [config/v1], v2  [config/v2], v3  [config/v3]"},
		{file, "--reference --to v2", "v1  [config/v1], v2  [config/v2]"},
		{"", "--reference --install i", "--install needs an operator to install; name one too"},
		{"", "--from=", "--from is empty; if it comes from git describe, the clone has no tag: git fetch --tags --unshallow"},
		{"version: 1\nreleases: [v1]", "--from v1", "v1 v1 [], current . []"},
		{"", "--state dump --to b --from-install f", "--from-install needs an old release to install; name one with --from"},
		{file + "state: dump\n", "--to z", "a a [shared], z z [shared]"},
		{file, "--state dump --to z", "z z [shared]"},
		{file, "--from b", "b b [shared], current . [shared]"},
		{file, "", "a a [shared], b b [own]"},
		{file, "--from z", "z z [shared], b b [own]"},
		{file, "--to z", "a a [shared], z z [shared]"},
		{"", "--from image:r:5000/op:v1 --to image:saved/v2.tar.gz --install i", "v1 image:r:5000/op:v1 [i], v2 image:saved/v2.tar.gz [i]"},
		{"", "--from-install f --to-install t", "old image: [f], new image: [t]"},
		{"", "--from image:op:v1 --install i --to-helm-set a=b", "v1 image:op:v1 [i], current image: [i]"},
		{"", "--from-install f --to image:op:v2 --to-install t", "old image: [f], v2 image:op:v2 [t]"},
		{"", "--state dump --install i", "current image: [i]"},
		{"", "--from image:op:v1 --install i", "there is no release to upgrade to; name one with --to"},
		{file, "--from-install f --to-install t", "a a [f], b b [t]"},
	} {
		t.Chdir(t.TempDir())
		if c.config != "" {
			if err := os.WriteFile("rollcheck.yaml", []byte(c.config), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var f upgradeFlags
		cmd := f.command("")
		cmd.SetErr(t.Output())
		if err := cmd.ParseFlags(strings.Fields(c.flags)); err != nil {
			t.Fatal(err)
		}
		_, options, err := f.plan(cmd)
		var releases []string
		for _, r := range options.Releases {
			releases = append(releases, fmt.Sprint(r.Name, " ", r.Command, " ", r.Install))
		}
		got := strings.Join(releases, ", ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.flags, got, c.want)
		}
	}
}

func TestTheReferenceOperatorRunsOnlyWhenAskedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := []string{"upgrade", "upgrade --state dump.yaml", "fuzz", "save state.yaml"}
	want := func(text string, lines ...string) {
		t.Helper()
		for _, line := range lines {
			if status, _, stderr := command(t, line); status != 2 || !strings.Contains(stderr, text) {
				t.Errorf("%s: want status 2 and %q, got %d:\n%s", line, text, status, stderr)
			}
		}
	}
	want("no operator is named, and this folder is not in a Go module; name yours, or give --reference", lines...)

	if err := errors.Join(os.WriteFile("go.mod", []byte("module example.com/op\n"), 0o600), os.WriteFile("main.go", []byte("package main\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	want("there is no release to upgrade from: this folder is not in a git repository", "upgrade")

	if err := os.WriteFile("rollcheck.yml", []byte("version: 1\nreleases: [a, b]"), 0o600); err != nil {
		t.Fatal(err)
	}
	want("there is no rollcheck.yaml, but there is rollcheck.yml; rename it", append(lines, "run")...)
}
