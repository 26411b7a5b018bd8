package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	"golang.org/x/sys/unix"
)

// confineToImage gives the program a root with an image's files, and none of this machine's
// but its devices. What it writes there is in memory, and goes with it.
func (k keeper) confineToImage(cmd *exec.Cmd, p Program) (err error) {
	memory := filepath.Join(k.folder, rootName)
	files := container{filepath.Join(memory, "files")}
	cmd.Dir = path.Join("/", p.Dir)
	for _, step := range []func() error{
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return os.Mkdir(memory, 0o700) },
		func() error { return unix.Mount("tmpfs", memory, "tmpfs", 0, "") },
		func() error { return files.fill(p.Root, memory) },
		files.mountSystem,
		func() error { return files.mountAll(p.Mounts) },
		func() error {
			return files.at(cmd.Dir, func(folder string) error { return os.MkdirAll(folder, 0o755) })
		},
	} {
		if err := step(); err != nil {
			return fmt.Errorf("making its file system: %w", err)
		}
	}
	// An init container may have put the program in a volume.
	p.Root, cmd.SysProcAttr.Chroot = files.root, files.root
	cmd.Path, _, err = p.Executable()
	return err
}

// container is the folder that becomes a program's "/".
type container struct{ root string }

// at calls do with where a path of the program's is. A link such as /var/run, to /run, must
// lead to the image's own.
func (c container) at(inside string, do func(outside string) error) error {
	outside, err := securejoin.SecureJoin(c.root, inside)
	if err != nil {
		return err
	}
	return do(outside)
}

var escapeOption = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`).Replace

// fill shows an image's files under a layer that takes all changes. Before Linux 5.11, and
// on some file systems, a user cannot have that, and gets a copy.
func (c container) fill(image, memory string) error {
	changes, work := filepath.Join(memory, "changes"), filepath.Join(memory, "work")
	if err := errors.Join(os.Mkdir(c.root, 0o755), os.Mkdir(changes, 0o755), os.Mkdir(work, 0o700)); err != nil {
		return err
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr", escapeOption(image), escapeOption(changes), escapeOption(work))
	if unix.Mount("overlay", c.root, "overlay", 0, options) == nil {
		return nil
	}
	return os.CopyFS(c.root, os.DirFS(image))
}

func (c container) mountSystem() error {
	// Programs read /sys only for their limits, and do without.
	_ = c.mount("/sys", "/sys")
	return errors.Join(c.mount("/dev", "/dev"), c.at("/proc", mountProc))
}

func mountProc(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if unix.Mount("proc", folder, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "") == nil {
		return nil
	}
	// Inside a container a new one is refused, and the outer one serves.
	return bind("/proc", folder)
}

// mountAll goes in order of path, since one mount may lie within another.
func (c container) mountAll(mounts map[string]string) error {
	for _, inside := range slices.Sorted(maps.Keys(mounts)) {
		if err := c.mount(mounts[inside], inside); err != nil {
			return fmt.Errorf("mounting %s: %w", inside, err)
		}
	}
	return nil
}

func (c container) mount(source, inside string) error {
	return c.at(inside, func(target string) error { return bind(source, target) })
}
