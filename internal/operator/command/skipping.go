package command

import (
	"io"
	"net"
	"os"
	"sync/atomic"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
)

// Skipping is a process on the clock of a bubble, in which it is started and used.
type Skipping struct {
	*Process
	group *timeskip.Group
	// attach is the group's Attach or its Await.
	attach func(pid int) (*timeskip.Process, error)
	// pipe takes the process's output, and finishOutput passes on the last of it.
	pipe         *os.File
	finishOutput func()
	// attached is nil until the process has started, and if it could not be.
	attached atomic.Pointer[timeskip.Process]
	probing  atomic.Bool
}

// StartSkipping starts a process on a group's clock. If that fails, the process has exited
// and says why. If only the clock is to blame, the group has failed too.
func StartSkipping(program *Program, in inprocess.Surroundings, group *timeskip.Group) *Skipping {
	return startInGroup(program, in, group, group.Attach)
}

// StartAwaited is StartSkipping for a process that keeps the wall clock. No time passes for
// the group while it works.
func StartAwaited(program *Program, in inprocess.Surroundings, group *timeskip.Group) *Skipping {
	return startInGroup(program, in, group, group.Await)
}

func startInGroup(program *Program, in inprocess.Surroundings, group *timeskip.Group, attach func(int) (*timeskip.Process, error)) *Skipping {
	p := &Skipping{Process: newProcess(program, in), group: group, attach: attach}
	p.start(p)
	// The keeper has its own copy by now.
	_ = p.pipe.Close()
	return p
}

func (p *Skipping) output(log io.Writer) (_ io.Writer, err error) {
	p.pipe, p.finishOutput, err = p.group.Pipe(log)
	return p.pipe, err
}

func (p *Skipping) listener(l net.Listener) (net.Listener, error) {
	return p.group.Listener(l.(*net.TCPListener))
}

func (p *Skipping) connection(c net.Conn) (net.Conn, error) {
	return p.group.Connection(c.(*net.TCPConn))
}

func (p *Skipping) frames(socket *os.File) (io.ReadWriteCloser, error) { return p.group.Frames(socket) }

// defaults keep Go from collecting garbage every two minutes of its clock, which is at
// nearly every skip. It collects when memory grows to the limit. And they spare it the
// handing of work between threads, of which each skip would otherwise bring several.
func (*Skipping) defaults() environment {
	return environment{"GOGC": "off", "GOMEMLIMIT": "512MiB", "GOMAXPROCS": "1"}
}

func (p *Skipping) run(command sandbox.Program) error {
	defer p.finishOutput()
	attached, err := p.launch(command)
	if err != nil {
		p.group.Fail(err)
		return err
	}
	<-attached.Ended()
	return p.box.Wait()
}

func (p *Skipping) launch(command sandbox.Program) (*timeskip.Process, error) {
	pid, err := p.box.StartHeld(command)
	if err != nil {
		return nil, err
	}
	attached, err := p.attach(pid)
	if err != nil {
		return nil, err
	}
	p.attached.Store(attached)
	return attached, p.box.Resume()
}

func (p *Skipping) terminate() { p.ifAttached((*timeskip.Process).Terminate) }
func (p *Skipping) kill()      { p.ifAttached((*timeskip.Process).Detach) }

func (p *Skipping) ifAttached(do func(*timeskip.Process)) {
	if attached := p.attached.Load(); attached != nil {
		do(attached)
	}
}

// Pulse does what a kubelet does all the time: it refreshes the process's files, and finds
// out whether it has come to be running. It is called whenever time is about to pass.
func (p *Skipping) Pulse() {
	if p.Exit() != nil {
		return
	}
	if p.refreshVolumes() {
		p.ifAttached((*timeskip.Process).Stir)
	}
	if !p.Running() && p.probing.CompareAndSwap(false, true) {
		go func() {
			defer p.probing.Store(false)
			p.probe()
		}()
	}
}
