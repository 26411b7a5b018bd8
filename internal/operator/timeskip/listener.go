package timeskip

import (
	"net"
	"sync"
)

// listener is a net.Listener for use in the bubble.
type listener struct {
	handle
	group   *Group
	address net.Addr

	// The rest is guarded by the group's mutex.
	changed  *sync.Cond
	accepted []*connection
}

// Listener takes over a listener that processes will connect to.
func (g *Group) Listener(l *net.TCPListener) (net.Listener, error) {
	address := l.Addr()
	h, err := takeOver(l)
	if err != nil {
		return nil, err
	}
	listener := &listener{handle: h, group: g, address: address, changed: sync.NewCond(&g.mu)}
	g.add(listener)
	return listener, nil
}

func (*listener) hasOutput() bool { return false }
func (*listener) send()           {}

func (l *listener) receive([]byte) {
	socket, remote, err := accept(l.fd)
	if err != nil {
		return // The client has given up.
	}
	c := l.group.newConnection(handle{socket}, l.address, remote)
	l.group.ports = append(l.group.ports, c)
	l.accepted = append(l.accepted, c)
	l.changed.Broadcast()
}

func (l *listener) shut() {
	l.release()
	for _, c := range l.accepted {
		c.shut()
	}
	l.changed.Broadcast()
}

func (l *listener) Accept() (net.Conn, error) {
	l.group.mu.Lock()
	defer l.group.mu.Unlock()
	for l.fd >= 0 && len(l.accepted) == 0 {
		l.changed.Wait()
	}
	if l.fd < 0 {
		return nil, net.ErrClosed
	}
	c := l.accepted[0]
	l.accepted = l.accepted[1:]
	return c, nil
}

func (l *listener) Close() error {
	l.group.mu.Lock()
	defer l.group.mu.Unlock()
	l.shut()
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }
