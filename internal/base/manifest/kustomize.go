package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

func (f Files) kustomize(folder string) ([]*unstructured.Unstructured, error) {
	text, err := f.build(folder)
	if errors.Is(err, exec.ErrNotFound) && strings.Contains(err.Error(), helmProgram) {
		return nil, fmt.Errorf("kustomization %s has helmCharts, for which kustomize runs %s; put that on PATH, or give --install the chart itself", folder, helmProgram)
	}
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
	if hushed {
		defer hush()()
	}
	files := filesys.MakeFsOnDisk()
	if f.FS != nil {
		// A kustomization may refer to anything around it.
		files, folder = filesys.MakeFsInMemory(), path.Join("/", folder)
		if err := fs.WalkDir(f.FS, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(f.FS, name)
			if err != nil {
				return err
			}
			return files.WriteFile(path.Join("/", name), data)
		}); err != nil {
			return nil, err
		}
	}
	resources, err := krusty.MakeKustomizer(kustomizeOptions()).Run(guarded{files, f.FS == nil}, folder)
	if err != nil {
		return nil, err
	}
	// The kustomize command goes on from this JSON to YAML, which is slow to write and to read.
	return json.Marshal(resources.Resources())
}

const helmProgram = "helm"

// kustomizeOptions are those of --load-restrictor LoadRestrictionsNone --enable-helm, which
// projects' Makefiles give. Plugins stay off.
func kustomizeOptions() *krusty.Options {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: helmProgram}
	return options
}

// hushed is guarded by building.
var hushed bool

// HushKustomize drops kustomize's warnings about deprecated fields, which nobody can mend in
// a past release. It writes those to os.Stderr, and so that variable is changed while it
// runs. Only a program's main may decide on that, and no library.
func HushKustomize() {
	building.Lock()
	defer building.Unlock()
	hushed = true
}

func hush() (restore func()) {
	stderr, logged := os.Stderr, log.Writer()
	// A nil file refuses what is written to it.
	os.Stderr = nil
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logged)
	}
}

// guarded gives kustomize its YAML as UTF-8, and within the limits.
type guarded struct {
	filesys.FileSystem
	onDisk bool
}

func (g guarded) ReadFile(name string) (text []byte, err error) {
	if !IsData(name) && !IsKustomization(path.Base(name)) {
		return g.FileSystem.ReadFile(name)
	}
	if g.onDisk {
		text, err = Files{}.ReadFile(name)
	} else {
		text, err = g.FileSystem.ReadFile(name)
		text = strict.UTF8(text)
	}
	var p parser
	for document := range documents(text) {
		// Other mistakes are for kustomize to judge: this may be a ConfigMap's content.
		if err := p.guard(document); errors.Is(err, strict.ErrLimit) {
			return nil, strict.InFile(name, document.locate(err))
		}
	}
	return text, err
}
