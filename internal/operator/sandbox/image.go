package sandbox

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Executable finds the program's first word in Root, as a container runtime does. It returns
// the path that the program knows itself by, and the file's on this machine.
func (p Program) Executable() (inside, outside string, err error) {
	word := p.Args[0]
	candidates := []string{word}
	if !strings.Contains(word, "/") {
		candidates = nil
		for _, folder := range filepath.SplitList(p.variable("PATH")) {
			candidates = append(candidates, path.Join(folder, word))
		}
	}
	for _, inside := range candidates {
		if !path.IsAbs(inside) {
			inside = path.Join("/", p.Dir, inside)
		}
		outside, err := securejoin.SecureJoin(p.Root, inside)
		if err == nil && isExecutable(outside) {
			return inside, outside, nil
		}
	}
	return "", "", fmt.Errorf("its image has no executable %s", word)
}

func (p Program) variable(name string) (value string) {
	for _, setting := range p.Env {
		if text, found := strings.CutPrefix(setting, name+"="); found {
			value = text
		}
	}
	return value
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
