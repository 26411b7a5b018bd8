package timeskip

import (
	"io"
	"net"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// frames is a packet socket for use in the bubble. Each read and each write is one frame.
type frames struct {
	handle
	group *Group

	// The rest is guarded by the group's mutex.
	changed *sync.Cond
	in, out [][]byte
}

// Frames takes over a packet socket on a process's network.
func (g *Group) Frames(socket *os.File) (io.ReadWriteCloser, error) {
	h, err := takeOver(socket)
	if err != nil {
		return nil, err
	}
	f := &frames{handle: h, group: g, changed: sync.NewCond(&g.mu)}
	g.add(f)
	return f, nil
}

func (f *frames) hasOutput() bool { return f.fd >= 0 && len(f.out) > 0 }

func (f *frames) send() {
	for _, frame := range f.out {
		_, _ = unix.Write(f.fd, frame) // A network may lose a packet.
	}
	f.out = nil
}

func (f *frames) receive(buffer []byte) {
	defer f.changed.Broadcast()
	for {
		n, err := unix.Read(f.fd, buffer)
		if err != nil {
			return
		}
		f.in = append(f.in, slices.Clone(buffer[:n]))
	}
}

func (f *frames) shut() {
	f.release()
	f.changed.Broadcast()
}

func (f *frames) Read(p []byte) (int, error) {
	f.group.mu.Lock()
	defer f.group.mu.Unlock()
	for f.fd >= 0 && len(f.in) == 0 {
		f.changed.Wait()
	}
	if f.fd < 0 {
		return 0, net.ErrClosed
	}
	n := copy(p, f.in[0])
	f.in = f.in[1:]
	return n, nil
}

func (f *frames) Write(p []byte) (int, error) {
	f.group.mu.Lock()
	defer f.group.mu.Unlock()
	f.out = append(f.out, slices.Clone(p))
	return len(p), nil
}

func (f *frames) Close() error {
	f.group.mu.Lock()
	defer f.group.mu.Unlock()
	f.shut()
	return nil
}
