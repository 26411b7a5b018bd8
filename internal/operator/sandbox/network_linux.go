package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// privateNetwork has the keeper make each socket in its namespace, and pass it out.
type privateNetwork struct {
	*net.UnixConn
	mu sync.Mutex
}

// socketRequest goes to the keeper as it lies in memory.
type socketRequest struct {
	Kind    socketKind
	Address [4]byte
	Port    uint16
}

type socketKind uint8

const (
	listening socketKind = iota
	connected
	// tapping makes the interface too.
	tapping
)

var loopback = [4]byte{127, 0, 0, 1}

func (n *privateNetwork) listen() (net.Listener, error) { return n.listenAt(loopback) }

func (n *privateNetwork) listenAt(address [4]byte) (net.Listener, error) {
	socket, err := n.request(socketRequest{Kind: listening, Address: address})
	if err != nil {
		return nil, fmt.Errorf("listening in the sandbox: %w", err)
	}
	defer socket.Close()
	return net.FileListener(socket)
}

func (n *privateNetwork) dial(_ context.Context, port int) (net.Conn, error) {
	socket, err := n.request(socketRequest{Kind: connected, Address: loopback, Port: uint16(port)})
	if err != nil {
		return nil, fmt.Errorf("dial tcp 127.0.0.1:%d: %w", port, err)
	}
	defer socket.Close()
	return net.FileConn(socket)
}

func (n *privateNetwork) tap() (t Tap, err error) {
	if t.Frames, err = n.request(socketRequest{Kind: tapping}); err != nil {
		return t, fmt.Errorf("making a network interface: %w", err)
	}
	if t.Listener, err = n.listenAt(Address.As4()); err != nil {
		return Tap{}, errors.Join(err, t.Frames.Close())
	}
	return t, nil
}

func (n *privateNetwork) request(r socketRequest) (*os.File, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := binary.Write(n, binary.BigEndian, r); err != nil {
		return nil, err
	}
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := n.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:length])
	if err != nil || len(messages) == 0 {
		return nil, syscall.ECONNREFUSED
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptors[0]), "socket"), nil
}

func serveSockets(requests *net.UnixConn) {
	defer requests.Close()
	if netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}) != nil {
		return
	}
	for r := (socketRequest{}); binary.Read(requests, binary.BigEndian, &r) == nil; {
		var rights []byte
		socket, err := newSocket(r)
		if err == nil {
			rights = unix.UnixRights(socket)
		}
		_, _, _ = requests.WriteMsgUnix([]byte{0}, rights, nil)
		_ = unix.Close(socket)
	}
}

func newSocket(r socketRequest) (int, error) {
	if r.Kind == tapping {
		return newTap()
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	address := &unix.SockaddrInet4{Addr: r.Address, Port: int(r.Port)}
	if r.Kind == connected {
		return socket, unix.Connect(socket, address)
	}
	return socket, errors.Join(unix.Bind(socket, address), unix.Listen(socket, unix.SOMAXCONN))
}

// newTap makes a pair of linked interfaces, routes everything into one, and returns a packet
// socket on the other. A TUN device would be simpler, but /dev/net/tun is often root's alone.
func newTap() (int, error) {
	// With the largest packets there are, a reply fits TCP's first window, and so never waits
	// for a timer of the kernel's.
	const largest = math.MaxUint16
	near := &netlink.Veth{LinkAttrs: netlink.NewLinkAttrs(), PeerName: "gateway"}
	near.Name, near.MTU, near.NumRxQueues, near.NumTxQueues = "eth0", largest, 1, 1
	if err := netlink.LinkAdd(near); err != nil {
		return -1, err
	}
	far, err := netlink.LinkByName(near.PeerName)
	if err != nil {
		return -1, err
	}
	own := &netlink.Addr{IPNet: netlink.NewIPNet(Address.AsSlice())}
	everywhere := &netlink.Route{LinkIndex: near.Index, Scope: netlink.SCOPE_LINK, Dst: &net.IPNet{IP: net.IPv4zero, Mask: net.CIDRMask(0, 32)}}
	// Without ARP a frame is addressed to its own sender, so it can be sent back as it is.
	err = errors.Join(netlink.LinkSetARPOff(near), netlink.AddrAdd(near, own), netlink.LinkSetUp(far), netlink.LinkSetUp(near), netlink.RouteAdd(everywhere))
	if err != nil {
		return -1, err
	}
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return -1, err
	}
	ipv4 := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_IP))
	return socket, errors.Join(
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, math.MaxInt32/2),
		unix.Bind(socket, &unix.SockaddrLinklayer{Protocol: ipv4, Ifindex: far.Attrs().Index}),
	)
}
