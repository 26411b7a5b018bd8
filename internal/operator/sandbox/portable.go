package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// redirect is how a portable sandbox serves paths that are compiled in, as
// client-go's to the service account is. It runs a copy of the executable in
// which each is replaced by a path of the same length that leads into the folder.
func (k keeper) redirect(cmd *exec.Cmd, p Program) error {
	image, err := os.ReadFile(cmd.Path)
	if err != nil || bytes.HasPrefix(image, []byte("#!")) {
		return err
	}
	changed := false
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for i, path := range slices.SortedFunc(maps.Keys(p.Mounts), longestFirst) {
		link := strconv.FormatInt(int64(i), 36)
		padding := len(path) - len(k.folder) - len(link)
		if padding < 1 || !bytes.Contains(image, []byte(path)) {
			continue
		}
		if err := os.Symlink(p.Mounts[path], filepath.Join(k.folder, link)); err != nil {
			return err
		}
		image, changed = bytes.ReplaceAll(image, []byte(path), []byte(k.folder+strings.Repeat("/", padding)+link)), true
	}
	if !changed {
		return nil
	}
	cmd.Path = filepath.Join(k.folder, "program")
	if err := os.WriteFile(cmd.Path, image, 0o700); err != nil || runtime.GOOS != "darwin" {
		return err
	}
	// macOS runs nothing whose signature does not match.
	if output, err := exec.Command("/usr/bin/codesign", "--force", "--sign", "-", cmd.Path).CombinedOutput(); err != nil {
		return fmt.Errorf("codesign: %w: %s", err, output)
	}
	return nil
}

// TakeTurn waits until no other run of this user's has portable sandboxes, since
// programs in those share ports. The turn lasts until end is called.
func TakeTurn(ctx context.Context) (end func(), err error) {
	if Private() {
		return func() {}, nil
	}
	// Locking a folder that is there anyway leaves no file behind.
	lock := flock.New(os.TempDir(), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
