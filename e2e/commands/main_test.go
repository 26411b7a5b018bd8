// Package commands tests the rollcheck program as a user runs it, on operators
// that are programs too. It needs only Go and git.
package commands

import (
	"bytes"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// stage has the programs and the test operators' manifests, where a user
// who is not root can reach them.
var stage string

func TestMain(m *testing.M) {
	var err error
	if stage, err = os.MkdirTemp("", "rollcheck stage "); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(stage)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", stage, "../../cmd/rollcheck", "../../reference/cmd/groupset-operator", "../../reference/store", "./stopwatch", "./standin", "./ownpod")
	build.Stderr = os.Stderr
	if err := errors.Join(
		build.Run(), os.Chmod(stage, 0o755),
		os.CopyFS(filepath.Join(stage, "config"), os.DirFS("../../reference/config")),
		os.CopyFS(filepath.Join(stage, "samples"), os.DirFS("../../reference/samples")),
		os.CopyFS(filepath.Join(stage, "store.d"), os.DirFS("../../reference/store")),
	); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// sandboxes are the settings for each way of standing in for a pod. Where there
// are no user namespaces, both are portable.
var sandboxes = map[string]string{"private": "ROLLCHECK_PORTABLE=", "portable": "ROLLCHECK_PORTABLE=1"}

func rollcheck(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(stage, "rollcheck"), args...)
	cmd.Dir, cmd.Env = stage, append(os.Environ(), "ROLLCHECK_CACHE="+t.TempDir())
	return cmd
}

func withoutRoot(cmd *exec.Cmd) *exec.Cmd {
	const nobody = 65534
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// expect runs a command, and returns what it printed.
func expect(t *testing.T, cmd *exec.Cmd, status int, texts ...string) string {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		t.Fatalf("want exit status %d, got %v:\n%s", status, err, &output)
	}
	// Columns are padded.
	printed := strings.Join(strings.Fields(output.String()), " ")
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			t.Errorf("want %q in:\n%s", text, &output)
		}
	}
	return printed
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}
