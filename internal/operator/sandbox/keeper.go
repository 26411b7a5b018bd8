package sandbox

import (
	"encoding/json"
	"errors"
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

// order goes down the line to a keeper: first what to run, and then, if that is held, an
// empty one to let it go on.
type order struct {
	Program Program
	Hold    bool
}

// report comes back: that the program is held, or how it ended.
type report struct {
	Held   bool
	Ending string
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
	orders, reports := json.NewDecoder(line), json.NewEncoder(line)
	var first order
	if orders.Decode(&first) != nil {
		return
	}
	cmd, err := k.start(first)
	if err != nil {
		_ = reports.Encode(report{Ending: "it could not be started: " + err.Error()})
		return
	}
	if first.Hold {
		err := hold(cmd.Process.Pid, func() error {
			return errors.Join(reports.Encode(report{Held: true}), orders.Decode(&order{}))
		})
		if err != nil {
			_ = cmd.Process.Kill()
		}
	}
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		_, _ = io.Copy(io.Discard, line)
	}()
	_ = reports.Encode(report{Ending: tend(cmd, terminate, hungUp)})
}

func (k keeper) start(o order) (*exec.Cmd, error) {
	p := o.Program
	cmd := &exec.Cmd{
		Path: p.Args[0], Args: p.Args, Env: p.Env, Dir: p.Dir, Stdout: os.Stdout, Stderr: os.Stderr,
		// A process that is traced stops at its exec.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Ptrace: o.Hold},
	}
	prepare := k.redirect
	if k.private {
		prepare = k.confine
	}
	if err := prepare(cmd, p); err != nil {
		return nil, err
	}
	if o.Hold {
		lengthenNaps()
	}
	return cmd, cmd.Start()
}

// tend returns how the program ended.
func tend(cmd *exec.Cmd, terminate <-chan os.Signal, hungUp <-chan struct{}) string {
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
