package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const startTimeout = 3 * time.Minute

type process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// startProcess adds env to the variables of this process.
func startProcess(dir, program string, env []string, args ...string) (*process, error) {
	p := &process{
		cmd:    exec.Command(program, args...),
		log:    filepath.Join(dir, filepath.Base(program)+".log"),
		exited: make(chan struct{}),
	}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = log, log, dieWithParent()

	started := make(chan error)
	go func() {
		// The parent that the kernel watches is this thread, so keep it alive.
		runtime.LockOSThread()
		defer close(p.exited)
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // ProcessState has the outcome.
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("%w; `make conformance` fetches the programs, and PROGRAMS names a folder of your own", err)
	}
	return p, nil
}

// await polls until ready succeeds, and fails at once if the process exits.
func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended with %s; its log ends:\n%s", p.cmd.Path, p.cmd.ProcessState, p.logTail())
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready: %w; its log ends:\n%s", p.cmd.Path, err, p.logTail())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (p *process) logTail() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}

// stop kills, since a graceful API server waits a minute for open watches.
func (p *process) stop() {
	if p != nil {
		_ = p.cmd.Process.Kill() // It fails only if the process has ended.
		<-p.exited
	}
}
