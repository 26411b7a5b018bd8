package build

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Scratch is a place in which to make something for the cache.
type Scratch struct {
	Folder string
	// Result is the path in Folder at which to leave it.
	Result string
	// group is the process group of the tools that work there.
	group int
}

// making has a *sync.Mutex for each path that has been asked for.
var making sync.Map

// Keep returns the path of something in the cache, and has write make it if it is not there.
// Tests may run side by side, and the second to want a thing waits for the first.
func Keep(kind string, key []string, write func(Scratch) error) (string, error) {
	target, err := Cached(kind, key...)
	if err != nil {
		return "", err
	}
	entry, _ := making.LoadOrStore(target, &sync.Mutex{})
	turn := entry.(*sync.Mutex)
	turn.Lock()
	defer turn.Unlock()
	if exists(target) {
		return target, nil
	}
	return target, produce(target, write)
}

// produce has write make something in a scratch folder, and moves that to
// target. So an interrupted or simultaneous build leaves nothing half made.
func produce(target string, write func(Scratch) error) error {
	folder, err := os.MkdirTemp(filepath.Dir(target), ".building-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	group, dismiss, err := watch(folder)
	if err != nil {
		return err
	}
	defer dismiss()
	scratch := Scratch{Folder: folder, Result: filepath.Join(folder, "result"), group: group}
	if err := write(scratch); err != nil {
		return err
	}
	if err := os.Rename(scratch.Result, target); err != nil && !exists(target) {
		return err
	}
	return nil
}

// watchdog waits for the end of its input, which comes when this process dies, even of
// SIGKILL. It then ends the rest of its process group and removes a folder. A compiler may
// write one more file as it goes, hence the second try.
const watchdog = `trap '' TERM; read -r _; kill -TERM 0; rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// watch starts a watchdog for a folder, and returns its process group.
func watch(folder string) (group int, dismiss func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", watchdog, "rollcheck-watchdog", folder)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := cmd.StdinPipe(); err != nil {
		return 0, nil, err
	}
	if err := cmd.Start(); err != nil {
		return 0, nil, err
	}
	dismiss = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // It was killed.
	}
	return cmd.Process.Pid, dismiss, nil
}

// output runs a tool. Its error has the end of what the tool said.
func (b builder) output(dir string, env []string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: b.group}
	cmd.Cancel = func() error { return syscall.Kill(-cmp.Or(b.group, cmd.Process.Pid), syscall.SIGKILL) }
	err := cmd.Run()
	if b.ctx.Err() != nil {
		return "", b.ctx.Err()
	}
	said := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	if err != nil && said[0] != "" {
		const shown = 12
		err = errors.New(strings.Join(said[max(len(said)-shown, 0):], "\n"))
	}
	return strings.TrimSpace(stdout.String()), err
}
