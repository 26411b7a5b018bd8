package internal_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/rollcheck/rollcheck/"

// rule says what the packages in a folder may link, directly or not. Their tests are free.
type rule struct {
	folder string
	// only, if set, has the other folders of this module that they may link.
	only []string
	// never has folders of this module, and libraries.
	never []string
	why   string
}

var rules = []rule{
	{folder: "internal", never: []string{"sim", "fuzz", "reference", "e2e"}, why: "the fronts call in, and nothing inside knows an operator"},
	{folder: "cmd", never: []string{"e2e"}, why: "the program ships without its test suites"},
	{folder: "internal/judge", only: []string{"internal/history", "internal/base"}, why: "a verdict follows from the record alone"},
	{folder: "internal/simcluster", only: []string{"internal/base"}, why: "the cluster must not know that it is being judged"},
	{folder: "internal/history", only: []string{"internal/base"}, why: "the record is the same for every cluster"},
	{folder: "internal/base", only: []string{}, why: "everything else builds on it"},
}

// heavy are the libraries that package sim must not bring into an operator's go.mod.
var heavy = []string{"helm.sh/helm", "sigs.k8s.io/kind", "github.com/google/go-containerregistry", "oras.land", "github.com/containerd"}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

// forbids takes a package of this module by its folder, and any other by its import path.
func (r rule) forbids(linked string, ours bool) bool {
	if within(linked, r.never...) {
		return true
	}
	return ours && r.only != nil && !within(linked, r.folder) && !within(linked, r.only...)
}

// links returns all that each package of the module links.
func links(t *testing.T) map[string][]string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		all[strings.TrimPrefix(fields[0], module)] = fields[1:]
	}
	return all
}

func TestImportsFollowTheLayout(t *testing.T) {
	all := links(t)
	for _, r := range rules {
		applied := false
		for pkg, linked := range all {
			if !within(pkg, r.folder) {
				continue
			}
			applied = true
			for _, path := range linked {
				if r.forbids(strings.CutPrefix(path, module)) {
					t.Errorf("%s links %s, but %s", pkg, path, r.why)
				}
			}
		}
		if !applied {
			t.Errorf("there is no package in %s", r.folder)
		}
	}
	for _, pkg := range []string{"sim", "fuzz"} {
		if i := slices.IndexFunc(all[pkg], func(path string) bool { return within(path, heavy...) }); i >= 0 {
			t.Errorf("%s links %s, which would then be a dependency of every operator's tests", pkg, all[pkg][i])
		}
	}
}

func TestEachFolderIsToured(t *testing.T) {
	const mostFolders = 12
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	architecture, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	folders := slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() })
	if len(folders) > mostFolders {
		t.Errorf("there are %d folders; put a new package in one of those that doc.go lists", len(folders))
	}
	for _, folder := range folders {
		tour, err := os.ReadFile(folder.Name() + "/doc.go")
		if err != nil {
			t.Error(err)
		}
		if !strings.Contains(string(architecture), folder.Name()+"/") {
			t.Errorf("docs/architecture.md does not show %s", folder.Name())
		}
		parts, _ := os.ReadDir(folder.Name()) // It was just listed.
		for _, part := range parts {
			if part.IsDir() && part.Name() != "testdata" && !strings.Contains(string(tour), " - "+part.Name()+" ") {
				t.Errorf("%s/doc.go does not list %s", folder.Name(), part.Name())
			}
		}
	}
}
