package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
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

func demandUnder(pid int) (demand time.Duration) {
	for _, child := range childrenOf(pid) {
		for _, thread := range readThreads(child, "schedstat") {
			var ran, waited time.Duration
			_, _ = fmt.Sscan(thread, &ran, &waited)
			demand += ran + waited
		}
		demand += demandUnder(child)
	}
	return demand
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
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, name))
	for _, file := range files {
		if data, err := os.ReadFile(file); err == nil {
			contents = append(contents, string(data))
		}
	}
	return contents
}
