package timeskip

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// connection is a net.Conn for use in the bubble. Its buffers have no bound, so a write never
// blocks, and its deadlines are on virtual time.
type connection struct {
	handle
	group         *Group
	local, remote net.Addr

	// The rest is guarded by the group's mutex.
	changed *sync.Cond
	in, out bytes.Buffer
	// closed is set by Close. The socket stays open until the last output has gone.
	closed bool
	// sending is set while the kernel may be holding back some of the output.
	sending  bool
	deadline time.Time
	alarm    *time.Timer
}

// Connection takes over a connection to a process.
func (g *Group) Connection(c *net.TCPConn) (net.Conn, error) {
	local, remote := c.LocalAddr(), c.RemoteAddr()
	h, err := takeOver(c)
	if err != nil {
		return nil, err
	}
	connection := g.newConnection(h, local, remote)
	g.add(connection)
	return connection, nil
}

func (g *Group) newConnection(h handle, local, remote net.Addr) *connection {
	// Otherwise the kernel would hold small writes back, for real time.
	_ = unix.SetsockoptInt(h.fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	return &connection{handle: h, group: g, local: local, remote: remote, changed: sync.NewCond(&g.mu)}
}

func (c *connection) hasOutput() bool {
	if c.fd < 0 {
		return false
	}
	return c.out.Len() > 0 || c.sending || c.closed
}

func (c *connection) send() {
	if c.out.Len() > 0 {
		n, err := unix.Write(c.fd, c.out.Bytes())
		if err != nil && !errors.Is(err, unix.EAGAIN) {
			c.shut()
			return
		}
		c.out.Next(max(n, 0))
	}
	c.sending = c.out.Len() > 0 || hasUnsent(c.fd)
	if c.closed && !c.sending {
		c.shut()
	}
}

func (c *connection) receive(buffer []byte) {
	if !c.readInto(&c.in, buffer) {
		c.shut()
	}
	c.changed.Broadcast()
}

func (c *connection) shut() {
	c.release()
	c.changed.Broadcast()
}

func (c *connection) Read(p []byte) (int, error) {
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	for {
		switch {
		case c.closed:
			return 0, net.ErrClosed
		case !c.deadline.IsZero() && !time.Now().Before(c.deadline):
			return 0, os.ErrDeadlineExceeded
		case c.in.Len() > 0:
			return c.in.Read(p)
		case c.fd < 0:
			return 0, io.EOF
		}
		c.changed.Wait()
	}
}

func (c *connection) Write(p []byte) (int, error) {
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	if c.closed || c.fd < 0 {
		return 0, net.ErrClosed
	}
	return c.out.Write(p)
}

func (c *connection) Close() error {
	c.change(func() { c.closed = true })
	return c.SetReadDeadline(time.Time{})
}

func (c *connection) SetReadDeadline(deadline time.Time) error {
	c.change(func() {
		if c.alarm != nil {
			c.alarm.Stop()
		}
		c.deadline, c.alarm = deadline, nil
		if deadline.After(time.Now()) {
			c.alarm = time.AfterFunc(time.Until(deadline), func() { c.change(func() {}) })
		}
	})
	return nil
}

// change edits the connection, and has its readers look again.
func (c *connection) change(edit func()) {
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	edit()
	c.changed.Broadcast()
}

func (c *connection) SetDeadline(deadline time.Time) error { return c.SetReadDeadline(deadline) }
func (*connection) SetWriteDeadline(time.Time) error       { return nil }
func (c *connection) LocalAddr() net.Addr                  { return c.local }
func (c *connection) RemoteAddr() net.Addr                 { return c.remote }
