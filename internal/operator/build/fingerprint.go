package build

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// OwnDigest is that of this executable.
var OwnDigest = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return DigestOf(self)
})

// Fingerprint changes with anything on this machine that the command is likely to go by: its
// program, its words, the files that they name, and the folder that it runs in, where
// operators keep their templates.
func (c *Command) Fingerprint() (string, error) {
	program, err := c.Digest()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %q %q\n", program, c.Args[1:], c.Env)
	if c.Image != nil {
		// It sees no file of this machine's.
		return fmt.Sprintf("%x", sum.Sum(nil)), nil
	}
	places := []string{c.Dir}
	for _, expected := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintln(sum, strings.TrimPrefix(expected, c.Dir))
		if c.Files[expected] != c.Args[0] {
			places = append(places, c.Files[expected])
		}
	}
	for _, word := range slices.Concat(c.Args[1:], c.Env) {
		path := word[strings.LastIndex(word, "=")+1:]
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		if exists(path) {
			places = append(places, path)
		}
	}
	for _, place := range places {
		if err := listFiles(sum, cmp.Or(place, ".")); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// listFiles writes a line for each file at a path, outside hidden folders. A small one goes
// by its contents, since a new checkout has new dates.
func listFiles(w io.Writer, root string) error {
	const mostFiles, small = 20_000, 256 << 10
	seen := 0
	// The dot has a link to a folder followed.
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += "/."
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case err != nil:
			return err
		case seen > mostFiles:
			return errors.New(root + " has too many files to tell whether one has changed")
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		file, err := os.Stat(path)
		if err != nil || !file.Mode().IsRegular() {
			return nil //nolint:nilerr // A broken link has no contents.
		}
		version := fmt.Sprint(file.Size(), file.ModTime().UnixNano())
		if file.Size() <= small {
			version, err = DigestOf(path)
		}
		fmt.Fprintf(w, "%q %s\n", strings.TrimPrefix(path, root), version)
		return err
	})
}
