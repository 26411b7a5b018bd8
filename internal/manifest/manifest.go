// Package manifest reads Kubernetes objects from files, folders and
// kustomizations, as people really save them.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/api/konfig"
)

// Files is where paths lead. The zero Files is the disk.
type Files struct{ FS fs.FS }

// ReadFile returns a file's contents.
func (f Files) ReadFile(name string) ([]byte, error) {
	if f.FS == nil {
		return os.ReadFile(name)
	}
	return fs.ReadFile(f.FS, path.Clean(name))
}

func (f Files) readDir(name string) ([]fs.DirEntry, error) {
	if f.FS == nil {
		return os.ReadDir(name)
	}
	return fs.ReadDir(f.FS, path.Clean(name))
}

// Beside resolves a path that is written in a file.
func (f Files) Beside(file, name string) string {
	if filepath.IsAbs(name) {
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
	if isKustomization(filepath.Base(name)) {
		return f.kustomize(filepath.Dir(name))
	}
	entries, err := f.readDir(name)
	if err != nil {
		data, err := f.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return Parse(name, data)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isKustomization(e.Name()) }) {
		return f.kustomize(name)
	}
	for _, entry := range entries {
		if entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(entry.Name())) {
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

func isKustomization(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), file)
}

// UTF8 strips a byte-order mark, and converts the UTF-16 that one announces.
func UTF8(data []byte) []byte {
	if text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err == nil {
		return text
	}
	return data
}

// Parse returns the objects in YAML or JSON documents, with lists opened.
func Parse(name string, data []byte) (objects []*unstructured.Unstructured, err error) {
	const sniff = 4096
	documents := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(UTF8(data)), sniff)
	for n := 1; ; n++ {
		var document runtime.RawExtension
		if err = documents.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		}
		var more []*unstructured.Unstructured
		if err == nil && len(document.Raw) > 0 {
			more, err = FromJSON(document.Raw)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", name, n, err)
		}
		objects = append(objects, more...)
	}
}

// FromJSON returns the objects in one value: an object, an array or a List.
func FromJSON(data []byte) ([]*unstructured.Unstructured, error) {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	return open(value)
}

func open(value any) (objects []*unstructured.Unstructured, err error) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			more, err := open(item)
			if err != nil {
				return nil, err
			}
			objects = append(objects, more...)
		}
		return objects, nil
	case map[string]any:
		o := &unstructured.Unstructured{Object: value}
		switch {
		case o.IsList() && o.GetName() == "":
			return open(value["items"])
		case o.GetAPIVersion() == "" || o.GetKind() == "":
			return nil, errors.New("an object needs apiVersion and kind")
		case o.GetName() == "":
			return nil, fmt.Errorf("this %s needs metadata.name", o.GetKind())
		}
		return []*unstructured.Unstructured{o}, nil
	}
	return nil, fmt.Errorf("%.40q is not a Kubernetes object", fmt.Sprint(value))
}
