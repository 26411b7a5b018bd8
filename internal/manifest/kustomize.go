package manifest

import (
	"fmt"
	"io/fs"
	"path"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func (f Files) kustomize(folder string) ([]*unstructured.Unstructured, error) {
	text, err := f.build(folder)
	if err != nil {
		return nil, fmt.Errorf("kustomization %s: %w", folder, err)
	}
	return Parse(folder, text)
}

// building is held around kustomize, which keeps its schema in globals.
var building sync.Mutex

func (f Files) build(folder string) ([]byte, error) {
	building.Lock()
	defer building.Unlock()
	files := filesys.MakeFsOnDisk()
	if f.FS != nil {
		// A kustomization may refer to anything around it.
		files, folder = filesys.MakeFsInMemory(), path.Join("/", folder)
		if err := fs.WalkDir(f.FS, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := f.ReadFile(name)
			if err != nil {
				return err
			}
			return files.WriteFile(path.Join("/", name), data)
		}); err != nil {
			return nil, err
		}
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, folder)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
