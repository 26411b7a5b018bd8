// Package workers runs requests in other processes of the same program. Runs
// cannot share a process side by side, and an operator may take its own down.
package workers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// variable tells a process that it is a worker. Requests come on its standard
	// input, and answers leave by answersFD, which nothing else prints to.
	variable  = "ROLLCHECK_WORKER"
	answersFD = 3
	ready     = "ready"

	// grace is how long a worker has to end what it started.
	grace = 10 * time.Second
)

// Serving tells whether this process was started as a worker.
func Serving() bool { return os.Getenv(variable) != "" }

// Serve answers requests until the parent closes the worker, or dies.
func Serve[Request, Answer any](ctx context.Context, answer func(context.Context, Request) Answer) error {
	syscall.CloseOnExec(answersFD)
	answers := json.NewEncoder(os.NewFile(answersFD, "answers"))
	if err := errors.Join(os.Unsetenv(variable), answers.Encode(ready)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := make(chan Request)
	go func() {
		defer cancel()
		for in := json.NewDecoder(os.Stdin); ; {
			var r Request
			if in.Decode(&r) != nil {
				return
			}
			requests <- r
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case r := <-requests:
			if err := answers.Encode(answer(ctx, r)); err != nil {
				return err
			}
		}
	}
}

// Death is a worker ending while it had a request.
type Death struct {
	// Killed is set if a signal ended it, such as the kernel's when memory runs out.
	Killed bool
	Status string
	// Output is the end of what it printed, from the panic on if there was one.
	Output string
}

func (d *Death) Error() string {
	return strings.TrimSpace(fmt.Sprintf("a worker process ended with %s\n%s", d.Status, d.Output))
}

// Worker is a process that is started when it is needed, and again if it dies.
// It takes one request at a time.
type Worker[Request, Answer any] struct {
	// Command must lead to a call of Serve.
	Command []string

	cmd      *exec.Cmd
	requests io.WriteCloser
	pipe     *os.File
	answers  *json.Decoder
	output   *output
}

// Call returns a *Death if the request cost the process its life.
func (w *Worker[Request, Answer]) Call(ctx context.Context, r Request) (answer Answer, err error) {
	if w.cmd == nil {
		if err := w.start(ctx); err != nil {
			return answer, err
		}
	}
	_ = json.NewEncoder(w.requests).Encode(r) // If it has died, the read will tell.
	err = w.read(ctx, &answer)
	return answer, err
}

func (w *Worker[Request, Answer]) start(ctx context.Context) error {
	answers, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	cmd := exec.Command(w.Command[0], w.Command[1:]...)
	w.output = &output{}
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), variable+"=1"), []*os.File{theirs}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.output, w.output, time.Second
	// An interrupt from the terminal is for the parent, which saves its work first.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if w.requests, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("starting a worker process: %w", err), answers.Close())
	}
	w.cmd, w.pipe, w.answers = cmd, answers, json.NewDecoder(answers)
	theirs.Close()
	err = w.read(ctx, new(string))
	if death, died := errors.AsType[*Death](err); died {
		return fmt.Errorf("%s did not start as a worker: %s", w.Command[0], death.Error())
	}
	return err
}

func (w *Worker[Request, Answer]) read(ctx context.Context, into any) error {
	pipe := w.pipe
	defer context.AfterFunc(ctx, func() { _ = pipe.SetReadDeadline(time.Now()) })()
	if w.answers.Decode(into) == nil && ctx.Err() == nil {
		return nil
	}
	cmd := w.cmd
	w.Close()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &Death{Killed: !cmd.ProcessState.Exited(), Status: cmd.ProcessState.String(), Output: w.output.String()}
}

// Close ends the process, if there is one.
func (w *Worker[Request, Answer]) Close() {
	if w.cmd == nil {
		return
	}
	process := w.cmd.Process
	kill := time.AfterFunc(grace, func() { _ = process.Kill() })
	defer kill.Stop()
	w.requests.Close()
	w.pipe.Close()
	_ = w.cmd.Wait() // ProcessState has how it ended.
	w.cmd = nil
}

// output keeps the last lines that a process printed, or the first of its panic.
type output struct {
	mu       sync.Mutex
	text     string
	panicked bool
}

func (o *output) Write(p []byte) (int, error) {
	const kept = 4 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text += string(p)
	for _, start := range []string{"\npanic: ", "\nfatal error: "} {
		if i := strings.Index("\n"+o.text, start); i >= 0 && !o.panicked {
			o.text, o.panicked = o.text[i:], true
		}
	}
	if o.panicked {
		o.text = o.text[:min(len(o.text), kept)]
	} else {
		o.text = o.text[max(len(o.text)-kept, 0):]
	}
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text
}
