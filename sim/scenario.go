package sim

import (
	"io/fs"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario"
)

// Scenario is a story in steps, which any number of runs can perform.
type Scenario struct {
	story *scenario.Scenario
}

// Load reads a scenario file.
func Load(path string) (*Scenario, error) { return LoadFS(nil, path) }

// LoadFS reads a scenario file, and the manifests that it names, from fsys.
func LoadFS(fsys fs.FS, path string) (*Scenario, error) {
	return scenarioOf(scenario.Load(manifest.Files{FS: fsys}, path))
}

// Parse reads a scenario as if it were the contents of a file of that name.
func Parse(name string, data []byte) (*Scenario, error) {
	return scenarioOf(scenario.Parse(manifest.Files{}, name, data))
}

func scenarioOf(story *scenario.Scenario, err error) (*Scenario, error) {
	if err != nil {
		return nil, err
	}
	return &Scenario{story}, nil
}

// Name is the scenario's name field, or else its file's name without the ending.
func (s *Scenario) Name() string { return s.story.Name }

// Releases returns the names of the releases that the scenario installs.
func (s *Scenario) Releases() []string { return s.story.Releases() }
