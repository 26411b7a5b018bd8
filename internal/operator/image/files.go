package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The limits on all of an image's layers together, once they are unpacked.
const (
	maxBytes = 8 << 30
	maxFiles = 1_000_000
)

var errTooLarge = fmt.Errorf("the image is over the limit of %d GiB and %d files", maxBytes>>30, maxFiles)

// A layer removes a file of those below it with an entry called .wh.NAME, and all that they
// have in a folder with this one.
const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// fileSystem is a folder that layers are unpacked in. Links are followed as they would be
// with that folder as "/", and nothing can be written outside it.
type fileSystem struct {
	*os.Root
	bytes, files int64
	// written has the current layer's paths, and their folders.
	written sets.Set[string]
}

func newFileSystem(folder string) (*fileSystem, error) {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	return &fileSystem{Root: root}, err
}

// apply lays a tar archive over what is there.
func (f *fileSystem) apply(ctx context.Context, layer io.Reader) error {
	f.written = sets.New[string]()
	archive := tar.NewReader(layer)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Size > maxBytes-f.bytes || f.files == maxFiles {
			return errTooLarge
		}
		f.bytes += header.Size
		f.files++
		if err := f.applyEntry(header, archive); err != nil {
			return fmt.Errorf("%q: %w", header.Name, err)
		}
	}
	return ctx.Err()
}

func (f *fileSystem) applyEntry(header *tar.Header, contents io.Reader) error {
	name, err := f.resolve(header.Name)
	if err != nil || name == "." {
		return err
	}
	folder, base := path.Dir(name), path.Base(name)
	if base == opaqueWhiteout {
		return f.removeLower(folder)
	}
	if removed, isWhiteout := strings.CutPrefix(base, whiteoutPrefix); isWhiteout {
		if !fs.ValidPath(removed) || removed == "." {
			return errors.New("it removes no file")
		}
		return f.RemoveAll(path.Join(folder, removed))
	}
	if err := f.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for within := name; within != "."; within = path.Dir(within) {
		f.written.Insert(within)
	}
	if old, err := f.Lstat(name); err == nil && old.IsDir() && header.Typeflag == tar.TypeDir {
		return nil
	}
	if err := f.RemoveAll(name); err != nil {
		return err
	}
	return f.create(name, header, contents)
}

// resolve follows the links in a path's folders, and not its last part.
func (f *fileSystem) resolve(name string) (string, error) {
	name = path.Join("/", name)
	folder, err := securejoin.SecureJoin(f.Name(), path.Dir(name))
	if err != nil {
		return "", err
	}
	return filepath.Rel(f.Name(), filepath.Join(folder, path.Base(name)))
}

// create makes everything the user's to read and to remove. It leaves out devices, pipes and
// set-user-ID bits.
func (f *fileSystem) create(name string, header *tar.Header, contents io.Reader) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return f.Mkdir(name, 0o755)
	case tar.TypeSymlink:
		return f.Symlink(header.Linkname, name)
	case tar.TypeLink:
		original, err := f.resolve(header.Linkname)
		if err != nil {
			return err
		}
		return f.Link(original, name)
	case tar.TypeReg, tar.TypeGNUSparse:
		file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm()|0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, contents)
		// Python goes by the dates of its sources, to know whether to compile them again.
		return errors.Join(err, file.Close(), f.Chtimes(name, header.ModTime, header.ModTime))
	}
	return nil
}

// removeLower removes what earlier layers have in a folder. The current one's files may
// have come before its whiteout.
func (f *fileSystem) removeLower(folder string) error {
	entries, err := fs.ReadDir(f.FS(), folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case !f.written.Has(name):
			err = errors.Join(err, f.RemoveAll(name))
		case entry.IsDir():
			err = errors.Join(err, f.removeLower(name))
		}
	}
	return err
}
