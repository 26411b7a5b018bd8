// Package manifest reads Kubernetes objects from files, folders and
// kustomizations, as people really save them.
package manifest

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Files is where paths lead. The zero Files is the disk.
type Files struct {
	FS fs.FS
	// Index, if set, is told where each object was written.
	Index Index
	// deep has a folder's subfolders read too.
	deep bool
}

// ReadFile returns a file's text, as UTF-8.
func (f Files) ReadFile(name string) ([]byte, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// A pipe has no size until it has been read.
	var data bytes.Buffer
	if info.Size() <= maxFileBytes {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(file, maxFileBytes+1))
	}
	if info.Size() > maxFileBytes || data.Len() > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", name, maxFileBytes>>20)
	}
	return strict.UTF8(data.Bytes()), err
}

func (f Files) open(name string) (fs.File, error) {
	if f.FS == nil {
		return os.Open(name)
	}
	return f.FS.Open(path.Clean(name))
}

func (f Files) readDir(name string) ([]fs.DirEntry, error) {
	if f.FS == nil {
		return os.ReadDir(name)
	}
	return fs.ReadDir(f.FS, path.Clean(name))
}

// Beside resolves a path that is written in a file.
func (f Files) Beside(file, name string) string {
	if filepath.IsAbs(name) || strings.Contains(name, "://") {
		return name
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(file), name))
}

// Read returns the objects in a file, a kustomization, or a folder's own YAML
// and JSON files. It is an error if there are none.
func (f Files) Read(name string) ([]*unstructured.Unstructured, error) {
	objects, err := f.read(name)
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s holds no Kubernetes objects", name)
	}
	return objects, err
}

// ReadAll is Read for several paths.
func (f Files) ReadAll(names []string) (objects []*unstructured.Unstructured, err error) {
	for _, name := range names {
		more, err := f.Read(name)
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

func (f Files) read(name string) (objects []*unstructured.Unstructured, err error) {
	if IsKustomization(filepath.Base(name)) {
		return f.kustomize(filepath.Dir(name))
	}
	entries, err := f.readDir(name)
	if err != nil {
		data, err := f.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return parse(name, data, f.Index)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsKustomization(e.Name()) }) {
		return f.kustomize(name)
	}
	for _, entry := range entries {
		descends := f.deep && entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
		if !descends && (entry.IsDir() || !IsData(entry.Name())) {
			continue
		}
		more, err := f.read(path.Join(name, entry.Name()))
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

// IsKustomization tells whether a file's name makes its folder a kustomization.
func IsKustomization(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), file)
}

// IsData tells whether a file's name says that it holds YAML or JSON.
func IsData(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file)))
}
