// Package mutants holds the faults that the conformance suite must notice. Each
// removes one default or one rule from the simulator. All are compiled into one
// build through a go overlay, and an environment variable switches one on.
package mutants

import (
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// variable holds the name of the mutant that is switched on.
const variable = "ROLLCHECK_MUTANT"

// A mutant removes one piece of code.
type mutant struct {
	name string
	// file is relative to internal/simcluster.
	file string
	// A statement is skipped, or a condition is never true. It must occur once.
	statement, condition string
	// label and kind narrow the suite to the specs that must fail.
	label, kind string
}

func (m mutant) applyTo(source string) (string, error) {
	original := m.statement + m.condition
	if n := strings.Count(source, original); n != 1 {
		return "", fmt.Errorf("mutant %s: internal/simcluster/%s has %q %d times; name code that it has once", m.name, m.file, original, n)
	}
	format := "if !mutated(%q) { %s }"
	if m.condition != "" {
		format = "(!mutated(%q) && (%s))"
	}
	return strings.Replace(source, original, fmt.Sprintf(format, m.name, original), 1), nil
}

// writeOverlay writes the mutated sources into dir, and returns the file to give
// to the go command's -overlay flag.
func writeOverlay(dir string, mutants []mutant) (string, error) {
	simcluster, err := filepath.Abs("../../internal/simcluster")
	if err != nil {
		return "", err
	}
	sources := map[string]string{}
	for _, m := range mutants {
		path := filepath.Join(simcluster, m.file)
		if sources[path] == "" {
			data, err := os.ReadFile(path)
			if err != nil {
				return "", fmt.Errorf("mutant %s: %w", m.name, err)
			}
			sources[path] = string(data)
		}
		if sources[path], err = m.applyTo(sources[path]); err != nil {
			return "", err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, sources[path], parser.SkipObjectResolution)
		if err != nil {
			return "", fmt.Errorf("mutant %s: %w", m.name, err)
		}
		sources[filepath.Join(filepath.Dir(path), "mutated.go")] = fmt.Sprintf(
			"package %s\n\nimport \"os\"\n\nfunc mutated(name string) bool { return os.Getenv(%q) == name }\n", file.Name, variable)
	}

	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, source := range sources {
		overlay.Replace[path] = filepath.Join(dir, fmt.Sprint(len(overlay.Replace), ".go"))
		if err := os.WriteFile(overlay.Replace[path], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, data, 0o600)
}
