package discover

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// Repository is the source of one release. Its searches return paths from Module.
type Repository struct {
	// Root has all of it, and Module is the root of the operator's Go module. Both are absolute.
	Root, Module string
	// Earlier is where the release before keeps its manifests, if that is known. Both should
	// be installed in the same way.
	Earlier string
	// Install reads install manifests: a file, a folder, a kustomization or a chart.
	Install func(path string) ([]*unstructured.Unstructured, error)
}

// contents is what a repository has that may hold objects, by absolute path.
type contents struct {
	charts, kustomizations []string
	files                  []dataFile
}

// dataFile is YAML or JSON outside a chart's templates.
type dataFile struct {
	path string
	size int
	// kinds has every word that follows "kind:". That is enough to tell which of thousands
	// of files are worth parsing.
	kinds sets.Set[string]
}

var kindField = regexp.MustCompile(`kind["']?:\s*["']?(\w+)`)

func (r Repository) list() (c contents) {
	walk(r.Root, func(path string, entry fs.DirEntry) {
		isTemplate := slices.ContainsFunc(c.charts, func(chart string) bool { return within(filepath.Join(chart, "templates"), path) })
		switch {
		case isTemplate:
		case entry.IsDir():
			if (manifest.Files{}).IsChart(path) {
				c.charts = append(c.charts, path)
			}
		case manifest.IsKustomization(entry.Name()):
			c.kustomizations = append(c.kustomizations, filepath.Dir(path))
		case manifest.IsData(path):
			if file := sniff(path); file.kinds.Len() > 0 {
				c.files = append(c.files, file)
			}
		}
	})
	return c
}

// sniff finds no kinds in a file that cannot be read.
func sniff(path string) dataFile {
	text, _ := manifest.Files{}.ReadFile(path)
	file := dataFile{path: path, size: len(text), kinds: sets.New[string]()}
	for _, match := range kindField.FindAllSubmatch(text, -1) {
		file.kinds.Insert(string(match[1]))
	}
	return file
}

func within(folder, path string) bool {
	return strings.HasPrefix(path+string(filepath.Separator), folder+string(filepath.Separator))
}

// place is what a path is judged by: the way to it from the module if it is in there, and
// otherwise from the root.
func (r Repository) place(path string) string {
	if within(r.Module, path) {
		return relative(r.Module, path)
	}
	return relative(r.Root, path)
}

func (r Repository) fromModule(paths []string) (relatives []string) {
	for _, path := range paths {
		relatives = append(relatives, relative(r.Module, path))
	}
	return relatives
}

// rank orders candidates: by its first number, then by its second, and so on. Less is better.
type rank []int

// unless is a part of a rank that counts against a candidate which lacks something.
func unless(has bool) int {
	if has {
		return 0
	}
	return 1
}

func sortByRank[T any](candidates []T, rankOf func(T) rank) {
	slices.SortStableFunc(candidates, func(a, b T) int { return slices.Compare(rankOf(a), rankOf(b)) })
}
