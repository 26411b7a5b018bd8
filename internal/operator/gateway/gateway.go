// Package gateway is all that lies beyond a sandbox's network interface. It leads TCP to the
// cluster's pods, answers DNS, and drops the rest, so nothing leads outside.
//
// It has no TCP of its own. It holds a connection's first packet until the cluster has said
// whether anything answers there. If so, it rewrites the addresses of that packet and all later
// ones, so that the sandbox's own kernel connects the program to a listener of the gateway's.
package gateway

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/netip"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

// NameServer is the address for a program's resolv.conf. A query to any other is answered too.
const NameServer = "10.96.0.10"

const dnsPort = 53

// Cluster is where connections and queries go.
type Cluster interface {
	Connect(context.Context, netip.AddrPort) (net.Conn, error)
	// Resolve returns nil if there is nothing to reply.
	Resolve(query []byte) []byte
}

// Gateway serves one interface.
type Gateway struct {
	cluster  Cluster
	frames   io.ReadWriteCloser
	listener net.Listener
	// own is the listener's address.
	own    netip.AddrPort
	ctx    context.Context
	cancel context.CancelFunc

	mu    sync.Mutex
	flows map[ends]*flow
	// aliased has the flows that were let through, by alias.
	aliased   map[uint16]*flow
	lastAlias uint16
}

// ends are those of a connection, as the program sees them.
type ends struct{ program, remote netip.AddrPort }

// flow is one of the program's connections.
type flow struct {
	ends
	// opening is the sequence number of its first packet, which may be sent again.
	opening uint32
	// alias is the port that the listener sees it come from. It is zero until it is let through.
	alias uint16
	// upstream is the pod's end, until the listener has accepted the program's.
	upstream net.Conn
}

// Open takes over the two parts of a sandbox.Tap.
func Open(frames io.ReadWriteCloser, listener net.Listener, cluster Cluster) *Gateway {
	g := &Gateway{
		cluster: cluster, frames: frames, listener: listener, own: netip.MustParseAddrPort(listener.Addr().String()),
		flows: map[ends]*flow{}, aliased: map[uint16]*flow{},
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	go g.readFrames()
	go g.accept()
	return g
}

// Close ends every connection.
func (g *Gateway) Close() error {
	g.cancel()
	return errors.Join(g.frames.Close(), g.listener.Close())
}

func (g *Gateway) readFrames() {
	buffer := make([]byte, largestFrame)
	for {
		n, err := g.frames.Read(buffer)
		if err != nil {
			return
		}
		p, understood := parse(buffer[:n])
		switch {
		case !understood:
		case p.protocol == udp && p.to.Port() == dnsPort:
			if reply := g.cluster.Resolve(p.payload()); reply != nil {
				g.send(p.datagramBack(reply))
			}
		case p.protocol == tcp:
			g.forward(p)
		}
	}
}

func (g *Gateway) send(p packet) {
	_, _ = g.frames.Write(p.frame()) // A network may lose a packet.
}

// forward passes a packet from the program to the listener, or the other way.
func (g *Gateway) forward(p packet) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p.from == g.own {
		if f := g.aliased[p.to.Port()]; f != nil {
			g.send(p.between(f.remote, f.program))
		}
		return
	}
	f := g.flows[ends{p.from, p.to}]
	switch {
	case p.opens() && (f == nil || f.opening != p.sequence()):
		f = &flow{ends: ends{p.from, p.to}, opening: p.sequence()}
		g.flows[f.ends] = f
		go g.open(f, p.clone())
	case f != nil && f.alias != 0:
		g.sendToListener(f, p)
	}
}

func (g *Gateway) sendToListener(f *flow, p packet) {
	g.send(p.between(netip.AddrPortFrom(f.remote.Addr(), f.alias), g.own))
}

// open lets a connection through, or refuses it.
func (g *Gateway) open(f *flow, first packet) {
	upstream, err := g.cluster.Connect(g.ctx, f.remote)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err != nil {
		delete(g.flows, f.ends)
		g.send(first.refusal())
		return
	}
	context.AfterFunc(g.ctx, func() { _ = upstream.Close() })
	g.lastAlias = g.lastAlias%math.MaxUint16 + 1
	f.alias, f.upstream = g.lastAlias, upstream
	g.aliased[f.alias] = f
	g.sendToListener(f, first)
}

func (g *Gateway) accept() {
	for {
		conn, err := g.listener.Accept()
		if err != nil {
			return
		}
		if upstream := g.takeUpstream(conn); upstream != nil {
			go memwire.Join(conn, upstream)
		} else {
			_ = conn.Close()
		}
	}
}

func (g *Gateway) takeUpstream(conn net.Conn) (upstream net.Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if f := g.aliased[uint16(conn.RemoteAddr().(*net.TCPAddr).Port)]; f != nil {
		upstream, f.upstream = f.upstream, nil
	}
	return upstream
}
