package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespacesWork tries them out. Some systems refuse to make them, and others
// make them but allow nothing inside.
var namespacesWork = sync.OnceValue(func() bool {
	s, err := open(io.Discard, true)
	if err != nil {
		return false
	}
	defer s.Close()
	listener, err := s.Listen()
	if err != nil {
		return false
	}
	defer listener.Close()
	return s.Run(Program{
		Args: []string{"/bin/sh", "-c", "test -d /rollcheck"}, Dir: "/", Mounts: map[string]string{"/rollcheck": s.Folder},
	}).Error() == "exit status 0"
})

func startPrivate(keeper *exec.Cmd) (network, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	keeper.Args, keeper.ExtraFiles = append(keeper.Args, "private"), append(keeper.ExtraFiles, theirs)
	attributes := keeper.SysProcAttr
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID
	attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	if os.Geteuid() == 0 {
		// Root reads other users' files only if they have a name inside too.
		const everyone = 1 << 16
		attributes.UidMappings[0].Size, attributes.GidMappings[0] = everyone, syscall.SysProcIDMap{Size: everyone}
	}
	if err := keeper.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &privateNetwork{UnixConn: ours}, nil
}

// enter readies the keeper's surroundings, and returns what undoes that.
func (k keeper) enter() (leave func()) {
	// Descendants that lose their parent become the keeper's, for it to end.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	if !k.private {
		return func() {}
	}
	if requests, err := unixConn(networkDescriptor); err == nil {
		go serveSockets(requests)
	}
	return func() { _ = unix.Unmount(filepath.Join(k.folder, rootName), unix.MNT_DETACH) }
}

// privateNetwork has the keeper make each socket in its namespace, and pass it
// out. A request is a port to connect to, or zero to listen.
type privateNetwork struct {
	*net.UnixConn
	mu sync.Mutex
}

func (n *privateNetwork) listen() (net.Listener, error) {
	socket, err := n.request(0)
	if err != nil {
		return nil, fmt.Errorf("listening in the sandbox: %w", err)
	}
	defer socket.Close()
	return net.FileListener(socket)
}

func (n *privateNetwork) dial(_ context.Context, port int) (net.Conn, error) {
	socket, err := n.request(port)
	if err != nil {
		return nil, fmt.Errorf("dial tcp 127.0.0.1:%d: %w", port, err)
	}
	defer socket.Close()
	return net.FileConn(socket)
}

func (n *privateNetwork) request(port int) (*os.File, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := binary.Write(n, binary.BigEndian, uint16(port)); err != nil {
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
	if raiseLoopback() != nil {
		return
	}
	for port := uint16(0); binary.Read(requests, binary.BigEndian, &port) == nil; {
		var rights []byte
		socket, err := newSocket(int(port))
		if err == nil {
			rights = unix.UnixRights(socket)
		}
		_, _, _ = requests.WriteMsgUnix([]byte{0}, rights, nil)
		_ = unix.Close(socket)
	}
}

func newSocket(port int) (int, error) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	address := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
	if port != 0 {
		return socket, unix.Connect(socket, address)
	}
	return socket, errors.Join(unix.Bind(socket, address), unix.Listen(socket, unix.SOMAXCONN))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
