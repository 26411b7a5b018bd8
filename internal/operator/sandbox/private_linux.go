package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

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
	ending := s.Run(Program{
		Args: []string{"/bin/sh", "-c", "test -d /rollcheck"}, Dir: "/", Mounts: map[string]string{"/rollcheck": s.Folder},
	})
	return errors.Is(ending, ErrSuccess)
})

func startPrivate(keeper *exec.Cmd) (network, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	keeper.Args, keeper.ExtraFiles = append(keeper.Args, "private"), append(keeper.ExtraFiles, theirs)
	if err := startInNamespaces(keeper); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &privateNetwork{UnixConn: ours}, nil
}

// startInNamespaces starts a process as the root of new namespaces.
//
// Given the mappings of users, Go would copy this process's page tables for the child, which
// takes the longer the larger the heap. So the child shares them until its exec, as any other
// does, and its users are mapped afterwards. Not yet being root at that exec, it keeps its
// capabilities only as ambient ones.
func startInNamespaces(cmd *exec.Cmd) error {
	const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWPID
	cmd.SysProcAttr.Cloneflags = namespaces | unix.CLONE_VM | unix.CLONE_VFORK
	for capability := range uintptr(unix.CAP_AUDIT_READ + 1) {
		cmd.SysProcAttr.AmbientCaps = append(cmd.SysProcAttr.AmbientCaps, capability)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := mapUsers(cmd.Process.Pid); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

// mapUsers makes this user root in a process's user namespace. See user_namespaces(7).
func mapUsers(pid int) error {
	users, groups := fmt.Sprintf("0 %d 1", os.Geteuid()), fmt.Sprintf("0 %d 1", os.Getegid())
	if os.Geteuid() == 0 {
		// Root reads other users' files only if they have a name inside too.
		const everyone = "0 0 65536"
		users, groups = everyone, everyone
	}
	write := func(name, text string) error {
		return os.WriteFile(fmt.Sprintf("/proc/%d/%s", pid, name), []byte(text), 0)
	}
	return errors.Join(write("uid_map", users), write("setgroups", "deny"), write("gid_map", groups))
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
