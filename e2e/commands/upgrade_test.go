package commands

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The operator finds its namespace in the service account's files, holds a lease,
// and serves webhooks with a certificate that nobody gave it.
func TestUpgradeWithoutRoot(t *testing.T) {
	t.Parallel()
	for name, setting := range sandboxes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := withoutRoot(rollcheck(t, "upgrade", "-f", "samples", "--check", "spurious-rollout,crash",
				"--from", "./groupset-operator --leader-elect --release v1", "--from-install", "config/v1",
				"--to", "./groupset-operator --leader-elect --release v3", "--to-install", "config/v3"))
			cmd.Env = append(cmd.Env, setting)
			expect(t, cmd, 0, "step 15 of 15", "restart of old old → new new → old",
				"GroupSet default/demo 0 of 9 0 of 9 0 of 9", "GroupSet default/demo-rich-2 - - 0 of 9")
		})
	}
}

func TestFaultsReachACommand(t *testing.T) {
	t.Parallel()
	scenario := write(t, filepath.Join(t.TempDir(), "faults.yaml"), `
version: 1
steps:
- release: any
- apply: `+filepath.Join(stage, "samples")+`
- expect: {ready: 9}
- hold: groupsets
- patch: {object: GroupSet/demo, merge: {spec: {replicas: 4}}}
- expect: {count: 9}
- fail: {verb: create, resource: pods, as: crash}
- unhold: groupsets
- expect: {ready: 12}
- fail: {verb: create, resource: pods, as: lost-reply}
  settle: false
- expire: pods
  settle: false
- patch: {object: GroupSet/demo, merge: {spec: {replicas: 5}}}
- expect: {ready: 15, disrupted: 0}
`)
	expect(t, rollcheck(t, "run", scenario, "--operator", "./groupset-operator --leader-elect", "--install", "config/v3", "--trace"), 0,
		"crash on create pods", "(process 2): started", "lost-reply on create pods", "the watch of pods expires")
}

// This is the guide's path, in a repository as kubebuilder lays it out.
func TestARepositoryNeedsNoFlags(t *testing.T) {
	t.Parallel()
	repository := t.TempDir()
	if err := os.CopyFS(repository, os.DirFS("../../examples/kubebuilder")); err != nil {
		t.Fatal(err)
	}
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first && git tag v1.0.0")
	git.Dir = repository
	expect(t, git, 0)
	controller := filepath.Join(repository, "internal/controller/keystore_controller.go")
	code, err := os.ReadFile(controller)
	if err != nil || !strings.Contains(string(code), "sha256.Sum256(") {
		t.Fatal("the example has no checksum to change: ", err)
	}
	write(t, controller, strings.Replace(string(code), "sha256.Sum256(", "sha256.Sum224(", 1))

	cache := "ROLLCHECK_CACHE=" + t.TempDir()
	here := func(args ...string) *exec.Cmd {
		cmd := rollcheck(t, args...)
		cmd.Dir, cmd.Env = repository, append(cmd.Env, cache)
		return cmd
	}
	expect(t, here("upgrade"), 1,
		"building ./cmd at v1.0.0", "v1.0.0 → current current → v1.0.0", "KeyStore default/sample 0 of 3 3 of 3 3 of 3", "only a hash changed")
	if printed := expect(t, here("save", "v1.yaml", "--operator", "v1.0.0"), 0, "saved v1.yaml"); strings.Contains(printed, "building") {
		t.Error("the old release was built again")
	}
	expect(t, here("upgrade", "--state", "v1.yaml", "--to", "v1.0.0"), 0, "KeyStore default/sample 0 of 3")
	expect(t, here("upgrade", "--state", "v1.yaml"), 1, "stored state → current", "KeyStore default/sample 3 of 3")
}
