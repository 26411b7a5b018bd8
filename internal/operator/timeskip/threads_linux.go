package timeskip

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tracee is a process as the kernel shows it.
type tracee struct {
	pid int
	dial
	// folder is /proc/PID/task. The files in it stay open, since opening costs far more
	// than reading.
	folder  *os.File
	threads []*thread
	buffer  [512]byte
}

type thread struct {
	id int
	// These are descriptors of the files of those names.
	syscall, stat, children int
}

func trace(pid int) (*tracee, error) {
	t := &tracee{pid: pid}
	var err error
	if t.folder, err = os.Open(fmt.Sprintf("/proc/%d/task", pid)); err == nil {
		err = t.listThreads()
	}
	if err == nil {
		// Opening the file is always allowed, and reading it is not.
		_, err = t.read(t.threads[0].syscall)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tracee) takeClock(now time.Time) (err error) {
	t.dial, err = installDial(t.pid, now)
	return err
}

func (t *tracee) close() {
	t.closeThreads()
	_ = errors.Join(t.memory.Close(), t.folder.Close())
}

func (t *tracee) closeThreads() {
	for _, th := range t.threads {
		_ = errors.Join(unix.Close(th.syscall), unix.Close(th.stat), unix.Close(th.children))
	}
	t.threads = nil
}

func (t *tracee) listThreads() error {
	t.closeThreads()
	if _, err := t.folder.Seek(0, 0); err != nil {
		return err
	}
	names, err := t.folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	for _, name := range names {
		th := &thread{syscall: -1, stat: -1, children: -1}
		t.threads = append(t.threads, th)
		th.id, _ = strconv.Atoi(name) // The kernel names them by number.
		if th.syscall, err = t.open(name + "/syscall"); err != nil {
			return err
		}
		if th.stat, err = t.open(name + "/stat"); err != nil {
			return err
		}
		if th.children, err = t.open(name + "/children"); err != nil {
			return err
		}
	}
	if len(t.threads) == 0 {
		return fs.ErrNotExist
	}
	return nil
}

func (t *tracee) open(path string) (int, error) {
	descriptor, err := unix.Openat(int(t.folder.Fd()), path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return descriptor, os.NewSyscallError("open "+path, err)
}

func (t *tracee) read(descriptor int) (string, error) {
	n, err := unix.Pread(descriptor, t.buffer[:], 0)
	if err != nil {
		return "", os.NewSyscallError("reading /proc", err)
	}
	return string(t.buffer[:n]), nil
}

// look says what the process is doing. Threads are read one after another, and one may
// wake another that was read before. So a process is asleep only if it has also used no
// processor time from the first to the last.
func (t *tracee) look() sight {
	before := t.used()
	seen, err := t.lookAtThreads()
	if err != nil {
		// A thread has come or gone.
		if hasEnded(t.pid) {
			return sight{activity: ended}
		}
		t.closeThreads()
		return sight{activity: computing}
	}
	if seen.activity == asleep && t.used() != before {
		seen.activity = computing
	}
	return seen
}

func (t *tracee) lookAtThreads() (seen sight, err error) {
	// A folder has a link for each folder in it, and two of its own.
	var folder unix.Stat_t
	if err := unix.Fstat(int(t.folder.Fd()), &folder); err != nil {
		return seen, err
	}
	// That of a process which is gone has none, and must not pass for a list that is current.
	if len(t.threads) == 0 || int(folder.Nlink)-2 != len(t.threads) {
		if err := t.listThreads(); err != nil {
			return seen, err
		}
	}
	var waits []wait
	for i, th := range t.threads {
		line, err := t.read(th.syscall)
		if err != nil {
			return seen, err
		}
		w := waitOf(th, line)
		if w.kind == notWaiting {
			// It is the likeliest to be running at the next look, which then ends sooner.
			t.threads[0], t.threads[i] = th, t.threads[0]
			if strings.HasPrefix(line, "-1 ") && hasEnded(t.pid) {
				return sight{activity: ended}, nil
			}
			return sight{activity: computing}, nil
		}
		waits = append(waits, w)
	}
	seen = interpretForeign(waits)
	if t.memory != nil {
		seen = interpret(waits)
	}
	if seen.activity == asleep && !t.allSleep() {
		seen = sight{activity: computing}
	}
	return seen, nil
}

// allSleep asks the scheduler, since a thread's system call can mislead. One that has been woken
// shows as still in it until another processor has queued it, which on a virtual machine may take
// milliseconds. So does one that waits for a disk.
func (t *tracee) allSleep() bool {
	return !slices.ContainsFunc(t.threads, func(th *thread) bool {
		stat, _ := t.read(th.stat)
		return stateIn(stat) != 'S'
	})
}

// waitOf reads a line of /proc/PID/task/TID/syscall: "running", or the number of the system
// call that the thread is blocked in and its arguments, or -1 if it is blocked in none.
func waitOf(th *thread, line string) wait {
	fields := strings.Fields(line)
	const fourthArgument = 4
	if len(fields) <= fourthArgument {
		return wait{kind: notWaiting}
	}
	call, _ := strconv.Atoi(fields[0])
	timeout, _ := strconv.ParseUint(fields[fourthArgument], 0, 64)
	switch call {
	case unix.SYS_EPOLL_PWAIT:
		return wait{kind: polling, thread: th.id, timeout: time.Duration(int32(timeout)) * time.Millisecond}
	case unix.SYS_FUTEX:
		if timeout == 0 {
			return wait{kind: parked}
		}
		return wait{kind: parkedForAWhile}
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_RESTART_SYSCALL:
		return wait{kind: napping}
	case unix.SYS_EPOLL_PWAIT2:
		// Should a runtime come to wait so, its timers cannot be seen, and it must not seem to have none.
		return wait{kind: napping}
	}
	return wait{kind: inAnotherCall}
}

// hasChildren tells whether a process that this one started is still running.
func (t *tracee) hasChildren() bool {
	for _, th := range t.threads {
		children, _ := t.read(th.children)
		running := func(child string) bool { return !isDead(stateOf(child)) }
		if slices.ContainsFunc(strings.Fields(children), running) {
			return true
		}
	}
	return false
}

// stateOf returns the letter that ps shows for what lies at a path in /proc.
func stateOf(path string) byte {
	stat, _ := os.ReadFile("/proc/" + path + "/stat")
	return stateIn(string(stat))
}

func stateIn(stat string) byte {
	// The name before it is in brackets, and may itself have any.
	_, after, _ := strings.Cut(stat[strings.LastIndexByte(stat, ')')+1:], " ")
	if len(after) == 0 {
		return 'X'
	}
	return after[0]
}

func isDead(state byte) bool { return state == 'Z' || state == 'X' }

func hasEnded(pid int) bool { return isDead(stateOf(strconv.Itoa(pid))) }

// used returns the processor time of all threads so far.
func (t *tracee) used() time.Duration {
	// This is how clock_getcpuclockid(3) names a process's clock.
	const schedulerClock = 2
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^t.pid<<3|schedulerClock), &used) // If it has ended, look will tell.
	return time.Duration(used.Nano())
}

// interrupt ends a thread's epoll_pwait. Go's runtime sends itself this signal all the
// time, and a program takes no notice of it.
func (t *tracee) interrupt(thread int) { _ = unix.Tgkill(t.pid, thread, unix.SIGURG) }

// terminate signals the process group that the process leads.
func (t *tracee) terminate() { _ = unix.Kill(-t.pid, unix.SIGTERM) }

// poll is poll(2) with a timeout finer than a millisecond.
func poll(descriptors []unix.PollFd, timeout time.Duration) {
	for {
		_, err := unix.Ppoll(descriptors, new(unix.NsecToTimespec(int64(timeout))), nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// hasUnsent tells whether TCP is holding back some of what was written to a socket.
func hasUnsent(socket int) bool {
	unsent, _ := unix.IoctlGetInt(socket, unix.SIOCOUTQNSD)
	return unsent > 0
}

func accept(listener int) (socket int, remote net.Addr, err error) {
	socket, peer, err := unix.Accept4(listener, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
	if ipv4, ok := peer.(*unix.SockaddrInet4); ok {
		remote = &net.TCPAddr{IP: ipv4.Addr[:], Port: ipv4.Port}
	}
	return socket, remote, err
}
