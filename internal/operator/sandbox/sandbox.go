// Package sandbox runs a program as if it had a pod to itself: with files at
// the paths it expects, and with nothing left behind.
//
// A keeper, which is this executable started again, is the program's parent. It
// ends every descendant and removes the sandbox's folder when the program exits
// or its line to this process breaks, so even a SIGKILL here leaves nothing.
//
// Where Linux allows, the keeper is private: it has user, mount, network, host name and
// process namespaces of its own. Elsewhere it is portable: the program shares
// this machine's ports, and its paths are redirected. Neither is meant to hold
// a program that tries to get out.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// portableVariable, if set, keeps sandboxes from being private.
const portableVariable = "ROLLCHECK_PORTABLE"

// Private tells whether sandboxes have namespaces of their own. If they do not,
// two programs that listen on one port cannot run side by side.
func Private() bool { return os.Getenv(portableVariable) == "" && namespacesWork() }

// Sandbox runs one program, once.
type Sandbox struct {
	// Folder is for the files that the program is given.
	Folder  string
	Private bool

	keeper  *exec.Cmd
	line    *net.UnixConn
	reports *json.Decoder
	network network
	close   func()
	// family has the processes under the keeper, as last counted.
	family  []int
	counted time.Time
}

// Program is what to run.
type Program struct {
	Args, Env []string
	Dir       string
	// Root, if set, has an image's files, which a private sandbox shows in place of this
	// machine's. The program cannot change them.
	Root string
	// Mounts maps the paths that it expects to files and folders in Folder. A
	// portable sandbox redirects those that are compiled into the executable,
	// and its caller must redirect the rest.
	Mounts map[string]string
	// Hidden are paths that a private sandbox shows as empty.
	Hidden []string
	// Hostname is that of a private sandbox.
	Hostname string
}

// network makes sockets where the program's are.
type network interface {
	listen() (net.Listener, error)
	dial(ctx context.Context, port int) (net.Conn, error)
	tap() (Tap, error)
	io.Closer
}

// Address is a private sandbox's own, on the interface that its Tap leads to.
var Address = netip.MustParseAddr("198.19.255.254")

// Tap is the far end of a sandbox's one network interface. Nothing else is there.
type Tap struct {
	// Frames gives one Ethernet frame to each read: all that the program sends, to any address
	// but its own. A frame that is written reaches the program.
	Frames *os.File
	// Listener is on a port of Address.
	Listener net.Listener
}

// Open returns an empty sandbox. Its program's output will go to log.
func Open(log io.Writer) (*Sandbox, error) { return open(log, Private()) }

func open(log io.Writer, private bool) (_ *Sandbox, err error) {
	s := &Sandbox{Private: private, network: sharedNetwork{}}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if s.Folder, err = newFolder(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(s.Folder))
		}
	}()
	line, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	s.line, s.reports = line, json.NewDecoder(line)
	s.keeper = &exec.Cmd{
		Path: self, Args: []string{keeperName, s.Folder}, Env: []string{}, Stdout: log, Stderr: log,
		ExtraFiles: []*os.File{theirs}, WaitDelay: time.Second,
		// In a session of its own, Ctrl-C cannot stop it before it has cleaned up.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if private {
		s.network, err = startPrivate(s.keeper)
	} else {
		err = s.keeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, line.Close())
	}
	s.close = sync.OnceFunc(func() {
		_ = s.line.CloseWrite()
		_ = s.keeper.Wait() // What matters comes down the line.
		_ = errors.Join(s.line.Close(), s.network.Close(), os.RemoveAll(s.Folder))
	})
	return s, nil
}

// newFolder has a short name, so that it can take the place of a longer path in
// an executable.
func newFolder() (string, error) {
	const short = len("/var/tmp")
	if len(filepath.Clean(os.TempDir())) > short {
		if folder, err := os.MkdirTemp("/tmp", "rc"); err == nil {
			return folder, nil
		}
	}
	return os.MkdirTemp("", "rc")
}

// socketPair returns one end of a connection, and the other to give a child.
func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs = os.NewFile(uintptr(pair[1]), "keeper")
	if ours, err = unixConn(pair[0]); err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// unixConn takes over a descriptor.
func unixConn(descriptor int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(descriptor), "keeper")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

// Listen opens a port on the program's loopback address.
func (s *Sandbox) Listen() (net.Listener, error) { return s.network.listen() }

// Dial connects to a port on the program's loopback address.
func (s *Sandbox) Dial(ctx context.Context, port int) (net.Conn, error) {
	return s.network.dial(ctx, port)
}

// Tap gives the sandbox a network interface. It fails for a portable one.
func (s *Sandbox) Tap() (Tap, error) { return s.network.tap() }

// Run runs a program, and returns how it ended, which is never nil. All its
// output has been logged by then.
func (s *Sandbox) Run(p Program) error {
	// If the line is broken, Wait says so.
	_ = json.NewEncoder(s.line).Encode(order{Program: p})
	return s.Wait()
}

// StartHeld starts a program, and holds it before its first instruction until Resume. It
// returns the process's id as it is outside the sandbox. Only Linux can do this.
func (s *Sandbox) StartHeld(p Program) (pid int, err error) {
	var started report
	if err := json.NewEncoder(s.line).Encode(order{Program: p, Hold: true}); err != nil {
		return 0, err
	}
	if err := s.reports.Decode(&started); err != nil {
		return 0, err
	}
	if !started.Held {
		return 0, errors.New(started.Ending)
	}
	children := childrenOf(s.keeper.Process.Pid)
	if len(children) != 1 {
		return 0, errors.New("/proc does not show a process's children")
	}
	return children[0], nil
}

// Resume lets a program that is held go on.
func (s *Sandbox) Resume() error { return json.NewEncoder(s.line).Encode(order{}) }

// Wait returns how the program ended, as Run does.
func (s *Sandbox) Wait() error {
	var ended report
	err := s.reports.Decode(&ended)
	s.Close()
	if err != nil {
		return fmt.Errorf("its sandbox was closed: %w", err)
	}
	if ended.Ending == ErrSuccess.Error() {
		return ErrSuccess
	}
	return errors.New(ended.Ending)
}

// ErrSuccess is how a program ends if all went well. For an operator, even that is an error.
var ErrSuccess = errors.New("exit status 0")

// Terminate sends the program SIGTERM.
func (s *Sandbox) Terminate() { _ = s.keeper.Process.Signal(syscall.SIGTERM) }

// Demand is how much processor time the program and its children have had or
// waited for. It is always zero where the system does not say.
func (s *Sandbox) Demand() (demand time.Duration) {
	if len(s.family) == 0 || time.Since(s.counted) > 2*time.Second {
		s.family, s.counted = descendantsOf(s.keeper.Process.Pid), time.Now()
	}
	for _, pid := range s.family {
		demand += demandOf(pid)
	}
	return demand
}

// Close kills the program and all that it started, and removes Folder.
func (s *Sandbox) Close() { s.close() }

// sharedNetwork is that of whoever calls it.
type sharedNetwork struct{}

func (sharedNetwork) listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

func (sharedNetwork) dial(ctx context.Context, port int) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
}

func (sharedNetwork) tap() (Tap, error) { return Tap{}, errors.ErrUnsupported }
func (sharedNetwork) Close() error      { return nil }
