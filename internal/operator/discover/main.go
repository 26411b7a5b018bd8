package discover

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrNoMain is for a folder with no program in or below it.
var ErrNoMain = errors.New("there is no main package")

// program is a main package.
type program struct {
	// folder is from the root of the search, and module is absolute.
	folder, module string
	// inModule is the folder as it is from module.
	inModule string
	imports  []string
}

// Main returns the folder of the operator's main package, which may be in any module in or
// below root.
func Main(root string) (string, error) {
	programs := programsIn(root)
	if len(programs) == 0 {
		return "", ErrNoMain
	}
	programs = prefer(programs,
		func(p program) bool { return ships(p.folder) },
		// kubebuilder wants a cmd/main.go, so some projects keep an empty one.
		func(p program) bool { return len(p.imports) > 0 },
		func(p program) bool { return exists(filepath.Join(p.module, "PROJECT")) },
		program.isInImage,
		func(p program) bool { return !helperName.MatchString(p.folder) },
		func(p program) bool { return p.module == root },
		func(p program) bool { return p.inModule == "cmd" },
		func(p program) bool { return p.inModule == "." },
		func(p program) bool { return p.inModule == "cmd/manager" },
		func(p program) bool { return strings.Contains(path.Base(p.folder), "operator") },
		func(p program) bool { return operatorName.MatchString(p.folder) },
		func(p program) bool { return path.Dir(p.inModule) == "cmd" },
	)
	if len(programs) == 1 {
		return filepath.Join(root, programs[0].folder), nil
	}
	var folders []string
	for _, p := range programs {
		folders = append(folders, "./"+p.folder)
	}
	return "", fmt.Errorf("it is not clear which main package is the operator's (%s)", strings.Join(folders, ", "))
}

var (
	operatorName = regexp.MustCompile(`operator|controller|manager`)
	helperName   = regexp.MustCompile(`(^|[/_-])(kubectl|cli|plugin|webhook|admission|agent|initc?|sidecar|reloader|exporter|proxy)($|[/_-])|(ctl|gen)$`)
)

func programsIn(root string) (programs []program) {
	walk(root, func(folder string, entry fs.DirEntry) {
		if !entry.IsDir() {
			return
		}
		// A package with a mistake in it is still the one to build, and the compiler says more.
		pkg, _ := build.ImportDir(folder, 0)
		module := ModuleOf(folder)
		if pkg.IsCommand() && module != "" {
			programs = append(programs, program{relative(root, folder), module, relative(module, folder), pkg.Imports})
		}
	})
	return programs
}

// MayBeMain is false for a folder that has a library, or no Go at all. Files that the user's
// build tags may bring in get the benefit of the doubt.
func MayBeMain(folder string) bool {
	pkg, _ := build.ImportDir(folder, 0)
	if pkg.Name != "" {
		return pkg.IsCommand()
	}
	return len(pkg.IgnoredGoFiles)+len(pkg.InvalidGoFiles) > 0
}

// ModuleOf returns the root of the Go module that a folder is in, or "".
func ModuleOf(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, "go.mod")) {
			return folder
		}
	}
	return ""
}

var goBuild = regexp.MustCompile(`(?m)^[^#\n]*\bgo (?:build|install)\b(.*)`)

// isInImage tells whether the Dockerfile of the program's module builds it.
func (p program) isInImage() bool {
	recipe, err := os.ReadFile(filepath.Join(p.module, "Dockerfile"))
	if err != nil {
		return false
	}
	joined := strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(recipe))
	for _, command := range goBuild.FindAllStringSubmatch(joined, -1) {
		for word := range strings.FieldsSeq(command[1]) {
			if strings.HasSuffix(word, ".go") {
				word = path.Dir(word)
			}
			if path.Clean(word) == p.inModule {
				return true
			}
		}
	}
	return false
}
