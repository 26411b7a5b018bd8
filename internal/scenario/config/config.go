// Package config reads rollcheck.yaml, which holds what a project would
// otherwise say in flags each time.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
)

// DefaultFile is read if it is in the current folder.
const DefaultFile = "rollcheck.yaml"

// FormatVersion is the newest version of the file format. Every earlier one
// must still load.
const FormatVersion = 1

// Config is the contents of the file. Its paths start from the current folder.
type Config struct {
	Version int `json:"version"`
	// Releases are oldest first.
	Releases []Release `json:"releases"`
	// Main is the package that the working tree and a bare git ref stand for.
	Main string `json:"main"`
	// Files gives a program those of its image: paths here, by where it looks for them.
	Files map[string]string `json:"files"`
	// Helm is for every release, before its own.
	Helm Helm `json:"helm"`
	// Install, Deployment and LDFlags are for each release that has none of its own.
	Install    []string `json:"install"`
	Deployment string   `json:"deployment"`
	LDFlags    string   `json:"ldflags"`

	Samples    []string `json:"samples"`
	State      string   `json:"state"`
	Scenarios  []string `json:"scenarios"`
	Kubernetes string   `json:"kubernetes"`
	NoRollback bool     `json:"noRollback"`
	Watch      Duration `json:"watch"`
	Quiet      Duration `json:"quietPeriod"`

	Fuzz Fuzz `json:"fuzz"`

	Checks       []string              `json:"checks"`
	Declarations []declare.Declaration `json:"declare"`
	Waivers      []check.Waiver        `json:"waive"`
	Pods         []answer.Rule         `json:"pods"`
}

// Fuzz steers the fuzzer. Its maps are by path.
type Fuzz struct {
	Exclude []string         `json:"exclude"`
	Pin     map[string]any   `json:"pin"`
	Values  map[string][]any `json:"values"`
	Without []string         `json:"without"`
}

// Release is a command, and its install manifests.
type Release struct {
	Name       string   `json:"name"`
	Command    string   `json:"command"`
	Install    []string `json:"install"`
	Deployment string   `json:"deployment"`
	LDFlags    string   `json:"ldflags"`
	Helm       Helm     `json:"helm"`
	// Dir is where the command is looked for.
	Dir string `json:"-"`
}

// Helm says how the charts among a release's manifests are installed.
type Helm struct {
	// Values are files, and Set has KEY=VALUE.
	Values []string `json:"values"`
	Set    []string `json:"set"`
	// Release is NAME or NAMESPACE/NAME.
	Release string `json:"release"`
	// UpgradeCRDs has an upgrade apply a chart's crds folder, which Helm itself does not.
	UpgradeCRDs bool `json:"upgradeCRDs"`
}

// Then returns the settings with more after them, which win.
func (h Helm) Then(more Helm) Helm {
	return Helm{
		Values:      slices.Concat(h.Values, more.Values),
		Set:         slices.Concat(h.Set, more.Set),
		Release:     cmp.Or(more.Release, h.Release),
		UpgradeCRDs: h.UpgradeCRDs || more.UpgradeCRDs,
	}
}

// HasValues tells whether any are given.
func (h Helm) HasValues() bool { return len(h.Values) > 0 || len(h.Set) > 0 }

// ShorthandField lets a release be written as its command alone.
func (*Release) ShorthandField() string { return "command" }

// Duration is written as "2s" or "3d", in the file or as a flag.
type Duration struct{ time.Duration }

// Set takes a duration above zero.
func (d *Duration) Set(text string) (err error) {
	d.Duration, err = strict.Duration(text)
	if err == nil && d.Duration == 0 {
		return fmt.Errorf("expected a duration above zero, not %q", text)
	}
	return err
}

// Type names it in a flag's help.
func (*Duration) Type() string { return "duration" }

// UnmarshalJSON is Set.
func (d *Duration) UnmarshalJSON(data []byte) error { return d.Set(strings.Trim(string(data), `"`)) }

// LoadDefault reads DefaultFile. If there is none, the configuration is empty, unless a
// file of nearly that name shows that the user meant there to be one.
func LoadDefault() (Config, error) {
	c, err := Load(DefaultFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		if misnamed.MatchString(entry.Name()) {
			return c, fmt.Errorf("there is no %s, but there is %s; rename it, or give --config %[2]s", DefaultFile, entry.Name())
		}
	}
	return c, nil
}

var misnamed = regexp.MustCompile(`(?i)^\.?rollcheck\.(ya?ml(\.txt)?|json)$`)

// Load reads a file.
func Load(file string) (Config, error) {
	var c Config
	data, err := manifest.Files{}.ReadFile(file)
	if err != nil {
		return c, err
	}
	if err := c.parse(data); err != nil {
		return c, strict.InFile(file, err)
	}
	c.resolve(file)
	if c.Main != "" {
		// Each release has a folder of its own to start from.
		c.Main, err = filepath.Abs(manifest.Files{}.Beside(file, c.Main))
	}
	return c, err
}

func (c *Config) parse(data []byte) error {
	root, err := strict.Parse(data)
	if err != nil {
		return err
	}
	// The version comes first, since it decides what the rest means.
	var head struct{ Version int }
	_ = root.Decode(&head)
	if head.Version == 0 {
		return strict.Errorf(root, `start the file with "version: %d"`, FormatVersion)
	} else if head.Version < 1 || head.Version > FormatVersion {
		return strict.Errorf(root, "this rollcheck reads configuration of version %d, not %d; a newer one may", FormatVersion, head.Version)
	}
	if err := new(strict.Decoder).Decode(root, c); err != nil {
		return err
	}
	var errs []error
	for i, r := range c.Releases {
		if r.Command == "" {
			errs = append(errs, fmt.Errorf("release %d needs a command", i+1))
		}
	}
	for _, d := range c.Declarations {
		errs = append(errs, d.Validate())
	}
	for _, w := range c.Waivers {
		errs = append(errs, w.Validate())
	}
	for _, r := range c.Pods {
		errs = append(errs, r.Validate())
	}
	return errors.Join(errs...)
}

// resolve makes the file's paths, which start from its folder, start from here.
func (c *Config) resolve(file string) {
	beside := func(paths []string) {
		for i := range paths {
			paths[i] = manifest.Files{}.Beside(file, paths[i])
		}
	}
	for i := range c.Releases {
		c.Releases[i].Dir = filepath.Dir(file)
		beside(c.Releases[i].Install)
		beside(c.Releases[i].Helm.Values)
	}
	for i := range c.Pods {
		c.Pods[i].Dir = filepath.Dir(file)
	}
	beside(c.Install)
	beside(c.Helm.Values)
	for expected, source := range c.Files {
		if source != build.ProgramFile {
			c.Files[expected] = manifest.Files{}.Beside(file, source)
		}
	}
	beside(c.Samples)
	beside(c.Scenarios)
	if c.State != "" && !strings.HasPrefix(c.State, "context:") {
		c.State = manifest.Files{}.Beside(file, c.State)
	}
}
