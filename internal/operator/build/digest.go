package build

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// scripts are the endings of the files that an interpreter runs.
var scripts = []string{".py", ".js", ".mjs", ".ts", ".rb", ".sh", ".jar"}

// Digest identifies the code that the command runs, as it is on disk now: its program,
// and the scripts in and below the folder of any script that it names.
func (c *Command) Digest() (string, error) {
	if c.Image != nil {
		return fmt.Sprintf("%.12s", c.Image.ID), nil
	}
	files := []string{c.Args[0]}
	for _, arg := range c.Args {
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(c.Dir, arg)
		}
		if slices.Contains(scripts, filepath.Ext(arg)) && exists(arg) {
			files = append(files, scriptsBeside(arg)...)
		}
	}
	return DigestOf(files...)
}

// scriptsBeside stops at a number that no operator's own modules come to.
func scriptsBeside(script string) []string {
	const most = 2000
	files, seen := []string{script}, 0
	_ = filepath.WalkDir(filepath.Dir(script), func(path string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > most:
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(path) == filepath.Ext(script):
			files = append(files, path)
		}
		return nil
	})
	return files
}

// DigestOf returns the start of the SHA-256 of some files' contents. For one file, that
// is how sha256sum begins.
func DigestOf(files ...string) (string, error) {
	sum := sha256.New()
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(sum, file)
		file.Close()
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil)), nil
}
