package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/search"
	"github.com/rollcheck/rollcheck/scenarios"
)

// found is a scenario, and the argument that names it alone.
type found struct {
	*scenario.Scenario
	argument string
}

// findScenarios loads them all before any runs, so that a mistake shows at once.
func findScenarios(args []string) (all []found, err error) {
	if len(args) == 0 {
		return catalogue()
	}
	for _, arg := range args {
		more, err := find(arg)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

func find(arg string) (all []found, err error) {
	files := []string{arg}
	switch info, err := os.Stat(arg); {
	case errors.Is(err, fs.ErrNotExist) && filepath.Base(arg) == arg && filepath.Ext(arg) == "":
		return fromCatalogue(arg)
	case err != nil:
		return nil, err
	case info.IsDir():
		if files, err = scenarioFiles(os.DirFS(arg)); err != nil {
			return nil, fmt.Errorf("%s: %w", arg, err)
		}
		for i := range files {
			files[i] = filepath.Join(arg, files[i])
		}
	}
	for _, file := range files {
		s, err := scenario.Load(manifest.Files{}, file)
		if err != nil {
			return nil, err
		}
		all = append(all, found{s, file})
	}
	return all, nil
}

func scenarioFiles(folder fs.FS) (files []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case err == nil && !entry.IsDir() && manifest.IsData(name) && !search.IsRecord(name):
			files = append(files, name)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = errors.New("the folder has no .yaml or .json files")
	}
	return files, err
}

func catalogue() (all []found, err error) {
	files, err := scenarioFiles(scenarios.FS)
	for _, file := range files {
		s, err := scenario.Load(manifest.Files{FS: scenarios.FS}, file)
		if err != nil {
			return nil, err
		}
		all = append(all, found{s, s.Name})
	}
	return all, err
}

func fromCatalogue(name string) ([]found, error) {
	all, err := catalogue()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, s := range all {
		names = append(names, s.argument)
	}
	if i := slices.Index(names, name); i >= 0 {
		return all[i : i+1], nil
	}
	return nil, strict.Unknown("scenario", name, names)
}
