package timeskip

import (
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// port is a descriptor that leads to a process: a connection, a listener or a pipe. Its
// methods are called with the group's mutex held, and never block.
type port interface {
	// descriptor is negative once it has been shut.
	descriptor() int
	// hasOutput tells whether the bubble has done something that the process has yet to
	// hear of, and send passes on as much of it as it can.
	hasOutput() bool
	send()
	// receive takes what has come from the process.
	receive(buffer []byte)
	shut()
}

// Exchange carries bytes both ways between the bubble and the processes, and tells whether
// any moved or are still on their way. It waits up to patience for some to come.
func (g *Group) Exchange(patience time.Duration) (moved bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.ports {
		if p.hasOutput() {
			p.send()
			moved = true
		}
	}
	g.ports = slices.DeleteFunc(g.ports, func(p port) bool { return p.descriptor() < 0 })
	descriptors := make([]unix.PollFd, len(g.ports))
	for i, p := range g.ports {
		descriptors[i] = unix.PollFd{Fd: int32(p.descriptor()), Events: unix.POLLIN}
	}
	poll(descriptors, patience)
	if slices.ContainsFunc(g.processes, func(p *Process) bool { return p.seen.activity == waitingOnTheWall }) {
		g.waited += patience
	}
	for i, d := range descriptors {
		if d.Revents != 0 {
			g.ports[i].receive(g.buffer)
			moved = true
		}
	}
	// Reading wakes a process too, if it was waiting for room to write.
	for _, p := range g.processes {
		p.stirred = p.stirred || moved
	}
	return moved
}

// Stirred tells whether an exchange or a look could show anything new.
func (g *Group) Stirred() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.processes, func(p *Process) bool { return p.stirred }) || slices.ContainsFunc(g.ports, port.hasOutput)
}

// handle owns a descriptor that Go's own poller does not know.
type handle struct{ fd int }

// takeOver closes a file or a socket, and returns another descriptor of it.
func takeOver(original interface {
	syscall.Conn
	io.Closer
}) (h handle, err error) {
	defer original.Close()
	raw, err := original.SyscallConn()
	if err != nil {
		return h, err
	}
	controlErr := raw.Control(func(fd uintptr) { h.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	return h, errors.Join(controlErr, os.NewSyscallError("fcntl", err))
}

func (h *handle) descriptor() int { return h.fd }

func (h *handle) release() {
	if h.fd >= 0 {
		_ = unix.Close(h.fd)
		h.fd = -1
	}
}

// readInto passes on all that can be read now, and tells whether more may come.
func (h *handle) readInto(w io.Writer, buffer []byte) (open bool) {
	for {
		n, err := unix.Read(h.fd, buffer)
		if n <= 0 {
			return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR)
		}
		_, _ = w.Write(buffer[:n]) // It is a buffer, or a log that is there if wanted.
		if n < len(buffer) {
			return true
		}
	}
}

// Pipe returns a file for a process to write its output to. Exchange passes that on to w,
// and finish passes on the last of it.
func (g *Group) Pipe(w io.Writer) (output *os.File, finish func(), err error) {
	reader, output, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	h, err := takeOver(reader)
	if err != nil {
		return nil, nil, errors.Join(err, output.Close())
	}
	p := &pipe{handle: h, to: w}
	g.add(p)
	return output, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		p.receive(g.buffer)
		p.shut()
	}, nil
}

func (g *Group) add(p port) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ports = append(g.ports, p)
}

type pipe struct {
	handle
	to io.Writer
}

func (*pipe) hasOutput() bool { return false }
func (*pipe) send()           {}
func (p *pipe) shut()         { p.release() }

func (p *pipe) receive(buffer []byte) {
	if !p.readInto(p.to, buffer) {
		p.shut()
	}
}
