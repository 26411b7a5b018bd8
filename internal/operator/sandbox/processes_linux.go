package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// killOrphans ends the descendants that left the program's process group. In a
// private sandbox, where the keeper is process 1, the kernel does.
func killOrphans() {
	for os.Getpid() != 1 {
		orphans := childrenOf(os.Getpid())
		if len(orphans) == 0 {
			return
		}
		for _, pid := range orphans {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			_, _ = syscall.Wait4(pid, nil, 0, nil)
		}
	}
}

// hold waits for a traced child to stop at its exec, and lets it go after meanwhile. Only
// the thread that started the child may, and package initialization keeps to one.
func hold(pid int, meanwhile func() error) error {
	if _, err := syscall.Wait4(pid, nil, 0, nil); err != nil {
		return err
	}
	if err := meanwhile(); err != nil {
		return err
	}
	return syscall.PtraceDetach(pid)
}

// lengthenNaps lets the kernel end the sleeps of this thread's next child up to a millisecond
// late. Go's monitor thread otherwise wakes over ten thousand times a second while a program works.
func lengthenNaps() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0) }

func demandOf(pid int) (demand time.Duration) {
	for _, thread := range readThreads(pid, "schedstat") {
		var ran, waited time.Duration
		_, _ = fmt.Sscan(thread, &ran, &waited)
		demand += ran + waited
	}
	return demand
}

func descendantsOf(pid int) (all []int) {
	for _, child := range childrenOf(pid) {
		all = append(append(all, child), descendantsOf(child)...)
	}
	return all
}

func childrenOf(pid int) (children []int) {
	for word := range strings.FieldsSeq(strings.Join(readThreads(pid, "children"), " ")) {
		if child, err := strconv.Atoi(word); err == nil {
			children = append(children, child)
		}
	}
	return children
}

// readThreads returns one of the files of each thread that a process still has.
func readThreads(pid int, name string) (contents []string) {
	folder := fmt.Sprintf("/proc/%d/task", pid)
	threads, _ := os.ReadDir(folder)
	for _, thread := range threads {
		if data, err := os.ReadFile(filepath.Join(folder, thread.Name(), name)); err == nil {
			contents = append(contents, string(data))
		}
	}
	return contents
}
