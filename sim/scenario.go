package sim

import (
	"io/fs"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario"
)

// Scenario is a story in steps, which any number of runs can perform.
type Scenario struct {
	story   *scenario.Scenario
	upgrade bool
}

// Load reads a scenario file.
func Load(path string) (*Scenario, error) { return LoadFS(nil, path) }

// LoadFS reads a scenario file, and the manifests that it names, from fsys.
func LoadFS(fsys fs.FS, path string) (*Scenario, error) {
	files := manifest.Files{FS: fsys}
	data, err := files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(files, path, data)
}

// Parse reads a scenario as if it were the contents of a file of that name.
func Parse(name string, data []byte) (*Scenario, error) { return parse(manifest.Files{}, name, data) }

func parse(files manifest.Files, name string, data []byte) (*Scenario, error) {
	story, err := scenario.Parse(files, name, data)
	if err != nil {
		return nil, err
	}
	return &Scenario{story: story}, nil
}

// Name is the scenario's name field, or else its file's name without the ending.
func (s *Scenario) Name() string { return s.story.Name }

// Releases returns the names of the releases that the scenario installs.
func (s *Scenario) Releases() []string { return s.story.Releases() }
