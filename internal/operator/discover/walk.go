package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// walk calls visit for each of a repository's own files and folders under root, in order.
// It leaves out those that cannot be read.
func walk(root string, visit func(path string, entry fs.DirEntry)) {
	// The dot has a link to a folder followed.
	root += string(filepath.Separator) + "."
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if entry.IsDir() && path != root && foreign.MatchString(entry.Name()) {
			return fs.SkipDir
		}
		visit(filepath.Clean(path), entry)
		return nil
	})
}

var (
	// foreign matches the folders that hold others' files, or a tool's.
	foreign = regexp.MustCompile(`^([._].*|vendor|node_modules|third[_-]party|licenses)$`)
	// forTests, forReaders and forDevelopers match paths of what a project does not ship.
	forTests      = regexp.MustCompile(`(?i)(^|[/_-])(tests?|testing|testdata|e2e|fixtures?|integration|benchmarks?)($|[/_.-])`)
	forReaders    = regexp.MustCompile(`(?i)(^|[/_-])(samples?|examples?|docs?|documentation|demos?|site|website|quick-?start)($|[/_.-])`)
	forDevelopers = regexp.MustCompile(`(?i)(^|/)(hack|scripts?|tools?|contrib|dev|keps)($|/)`)
)

// ships tells whether a path, from the root of a search, may be part of a release.
func ships(path string) bool {
	return !forTests.MatchString(path) && !forReaders.MatchString(path) && !forDevelopers.MatchString(path)
}

// prefer keeps the candidates that meet each preference in turn, if any do.
func prefer[T any](candidates []T, preferences ...func(T) bool) []T {
	for _, meets := range preferences {
		fewer := slices.DeleteFunc(slices.Clone(candidates), func(c T) bool { return !meets(c) })
		if len(fewer) > 0 {
			candidates = fewer
		}
	}
	return candidates
}

// relative returns a path as it is from a folder, with slashes. Both must be absolute.
func relative(folder, path string) string {
	from, _ := filepath.Rel(folder, path) // It fails only if one of them is not.
	return filepath.ToSlash(from)
}

func depth(path string) int {
	if path == "." {
		return 0
	}
	return strings.Count(path, "/") + 1
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
