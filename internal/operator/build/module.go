package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var exactVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+`)

func (b builder) fromModule(pkg, version string) (made build, err error) {
	m, err := b.download(pkg, version)
	if err != nil {
		return made, err
	}
	made = build{
		origin: pkg + "@" + m.Version, version: m.Version, fixedAt: m.Path + "@" + m.Version, repository: m.Dir,
		goEnv: []string{"GOWORK=off"}, goFlags: []string{"-mod=readonly"},
	}
	if made.tree, made.pkg, err = mainPackage(filepath.Join(m.Dir, strings.TrimPrefix(pkg, m.Path))); err != nil {
		return made, err
	}
	err = b.keepOnce(&made)
	return made, err
}

type module struct{ Path, Version, Dir, Error string }

// download finds the module that has a package: the one with the longest path.
func (b builder) download(pkg, version string) (m module, err error) {
	// What is in the module cache needs no network.
	networks := []string{"GOPROXY=off", "GOWORK=off"}
	if !exactVersion.MatchString(version) {
		networks = networks[1:]
	}
	var failure error
	for _, network := range networks {
		failure = nil
		for prefix := pkg; strings.Contains(prefix, "."); prefix = path.Dir(prefix) {
			text, err := b.output("/", []string{"GOWORK=off", network}, "go", "mod", "download", "-json", prefix+"@"+version)
			m = module{}
			if json.Unmarshal([]byte(text), &m) != nil {
				return m, fmt.Errorf("fetching %s@%s: %w", pkg, version, err)
			}
			if m.Error == "" && exists(filepath.Join(m.Dir, strings.TrimPrefix(pkg, m.Path))) {
				return m, nil
			}
			if m.Error == "" {
				failure = fmt.Errorf("module %s has no such folder", m.Path)
				break
			}
			failure = errors.Join(failure, errors.New(m.Error))
			if !strings.Contains(prefix, "/") {
				break
			}
		}
	}
	return m, fmt.Errorf("there is no package %s at %s:\n%w", pkg, version, failure)
}
