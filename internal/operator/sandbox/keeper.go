package sandbox

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// keeperName is the first argument by which the keeper knows itself.
const keeperName = "rollcheck-keeper"

// The descriptors that a keeper inherits.
const (
	lineDescriptor = 3 + iota
	networkDescriptor
)

// Any executable that imports this package can be a keeper, a user's test too.
func init() {
	if len(os.Args) >= 2 && os.Args[0] == keeperName {
		keeper{folder: os.Args[1], private: len(os.Args) > 2}.keep()
		// A test binary objects to os.Exit(0).
		syscall.Exit(0)
	}
}

type keeper struct {
	folder  string
	private bool
}

func (k keeper) keep() {
	terminate := make(chan os.Signal, 1)
	signal.Notify(terminate, syscall.SIGTERM)
	defer os.RemoveAll(k.folder)
	line, err := unixConn(lineDescriptor)
	if err != nil {
		return
	}
	defer k.enter()()
	var p Program
	if json.NewDecoder(line).Decode(&p) != nil {
		return
	}
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		_, _ = io.Copy(io.Discard, line)
	}()
	_ = json.NewEncoder(line).Encode(k.run(p, terminate, hungUp))
}

// run returns how the program ended.
func (k keeper) run(p Program, terminate <-chan os.Signal, hungUp <-chan struct{}) string {
	cmd := &exec.Cmd{
		Path: p.Args[0], Args: p.Args, Env: p.Env, Dir: p.Dir, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	prepare := k.redirect
	if k.private {
		prepare = k.confine
	}
	err := prepare(cmd, p)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "it could not be started: " + err.Error()
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // ProcessState tells.
	}()
	for {
		select {
		case <-terminate:
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		case <-hungUp:
			hungUp = nil
			_ = cmd.Process.Kill()
		case <-exited:
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			killOrphans()
			return cmd.ProcessState.String()
		}
	}
}
