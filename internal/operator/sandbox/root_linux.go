package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// rootName is the folder that becomes a private program's "/".
const rootName = "root"

// confine gives the program a root that shows this machine's files, with its
// mounts on top. A mount point may be anywhere, even in "/", which a user cannot
// write to. So the folders that lead to one are rebuilt in memory, and what they
// hold is bound in. So is /tmp, and what the program leaves there goes with it.
func (k keeper) confine(cmd *exec.Cmd, p Program) error {
	if err := unix.Sethostname([]byte(cmp.Or(p.Hostname, "localhost"))); err != nil {
		return fmt.Errorf("naming its host: %w", err)
	}
	if p.Root != "" {
		return k.confineToImage(cmd, p)
	}
	r := root{path: filepath.Join(k.folder, rootName), mounts: map[string]string{}}
	for path, source := range p.Mounts {
		r.mounts[resolved(path)] = source
	}
	// A pod's /tmp starts empty, but this one may hold the program itself.
	delete(r.mounts, resolved("/tmp"))
	r.rebuilt = append(slices.Collect(maps.Keys(r.mounts)), resolved("/tmp/any"))
	// A file that is there already, such as /etc/hosts, can be mounted over where it is.
	r.rebuilt = slices.DeleteFunc(r.rebuilt, func(path string) bool { return isFile(path) && isFile(r.mounts[path]) })
	cmd.SysProcAttr.Chroot = r.path
	for _, step := range []func() error{
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return os.Mkdir(r.path, 0o700) },
		func() error { return unix.Mount("tmpfs", r.path, "tmpfs", 0, "") },
		// Otherwise binding /tmp would bind the root into itself.
		func() error { return unix.Mount("", r.path, "", unix.MS_UNBINDABLE, "") },
		func() error { return r.mirror("/") },
		func() error { return r.hide(p.Hidden) },
		r.mount,
	} {
		if err := step(); err != nil {
			return fmt.Errorf("making its file system: %w", err)
		}
	}
	// Inside a container this is refused, and the outer /proc serves.
	_ = unix.Mount("proc", r.inside("/proc"), "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

type root struct {
	path   string
	mounts map[string]string
	// rebuilt has the paths whose parents are to be in memory.
	rebuilt []string
}

func (r root) inside(path string) string { return filepath.Join(r.path, path) }

// resolved follows the links in as much of a path as exists: /var/run is /run.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return target
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// mirror leaves out what cannot be read, or goes away meanwhile.
func (r root) mirror(folder string) error {
	if err := os.MkdirAll(r.inside(folder), 0o755); err != nil {
		return err
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case r.mounts[path] != "":
		case slices.ContainsFunc(r.rebuilt, func(below string) bool { return strings.HasPrefix(below, path+"/") }):
			if err := r.mirror(path); err != nil {
				return err
			}
		case entry.Type() == fs.ModeSymlink:
			if target, err := os.Readlink(path); err == nil {
				_ = os.Symlink(target, r.inside(path))
			}
		default:
			_ = bind(path, r.inside(path))
		}
	}
	return nil
}

func (r root) hide(paths []string) (err error) {
	for _, path := range paths {
		path = r.inside(resolved(path))
		switch info, absent := os.Lstat(path); {
		case absent != nil:
		case info.IsDir():
			err = errors.Join(err, unix.Mount("tmpfs", path, "tmpfs", 0, ""))
		default:
			err = errors.Join(err, unix.Mount(os.DevNull, path, "", unix.MS_BIND, ""))
		}
	}
	return err
}

// mount goes in order of path, since one mount may lie within another.
func (r root) mount() error {
	for _, path := range slices.Sorted(maps.Keys(r.mounts)) {
		if err := bind(r.mounts[path], r.inside(path)); err != nil {
			return fmt.Errorf("mounting %s: %w", path, err)
		}
	}
	return nil
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if _, absent := os.Stat(target); absent != nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o600))
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}
