package sandbox

import (
	"errors"
	"io"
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
	attributes := keeper.SysProcAttr
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWPID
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
