package build

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const goMod = "module example.com/op\n\ngo 1.24\n"

func mainFile(says string) string {
	return "package main\n\nfunc main() { print(\"" + says + "\") }\n"
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func resolve(t *testing.T, dir, line, ldflags string, progress io.Writer) (Command, error) {
	command, err := Locate(t.Context(), line, Settings{Dir: dir, LDFlags: ldflags})
	if err == nil {
		err = command.Build(t.Context(), progress)
	}
	return command, err
}

// project is a module within a repository, edited since its tag, and published
// to a module proxy on disk.
func project(t *testing.T) (module string) {
	repository, proxy := t.TempDir(), t.TempDir()
	module = filepath.Join(repository, "operator")
	write(t, filepath.Join(module, "go.mod"), goMod)
	write(t, filepath.Join(module, "cmd/main.go"), mainFile("tagged"))
	write(t, filepath.Join(module, "tool/main.go"), mainFile("tool"))
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first && git tag v1 && git tag true")
	git.Dir = repository
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	write(t, filepath.Join(module, "cmd/main.go"), mainFile("edited"))

	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": goMod, "cmd/main.go": mainFile("published")} {
		file, _ := files.Create("example.com/op@v1.0.0/" + name)
		_, _ = file.Write([]byte(text))
	}
	if err := files.Close(); err != nil {
		t.Fatal(err)
	}
	for ending, text := range map[string]string{"zip": archive.String(), "mod": goMod, "info": `{"Version":"v1.0.0"}`} {
		write(t, filepath.Join(proxy, "example.com/op/@v/v1.0.0."+ending), text)
	}
	for name, value := range map[string]string{
		cacheVariable: t.TempDir(), "GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw",
	} {
		t.Setenv(name, value)
	}
	return module
}

func TestReleasesAreFoundOrBuilt(t *testing.T) {
	module := project(t)
	for _, c := range []struct {
		line, says string
		builds     bool
	}{
		{"A=1 sh -c 'echo $A \"b c\"'", "1 b c\n", false},
		{"true", "", false},
		{".", "edited", true},
		{"go run ./cmd/main.go", "edited", true},
		{"v1", "tagged", true},
		{"git:true", "tagged", false},
		{"./tool@v1", "tool", true},
		{"example.com/op/cmd@v1.0.0", "published", true},
		{"example.com/op/cmd@v1.0.0 --flag", "published", false},
	} {
		var progress bytes.Buffer
		command, err := resolve(t, module, c.line, "", &progress)
		if err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
		cmd := exec.Command(command.Args[0], command.Args[1:]...)
		cmd.Env = command.Env
		if says, err := cmd.CombinedOutput(); err != nil || string(says) != c.says || progress.Len() > 0 != c.builds {
			t.Errorf("%s says %q, %v, after %q; want %q", c.line, says, err, &progress, c.says)
		}
	}
	t.Setenv("GOFLAGS", "-modcacherw -tags=other")
	var progress bytes.Buffer
	if _, err := resolve(t, module, "v1", "", &progress); err != nil || progress.Len() == 0 {
		t.Errorf("with other flags, it was not built again: %v", err)
	}
	if status, _ := exec.Command("git", "-C", module, "status", "--short").Output(); string(status) != " M cmd/main.go\n" {
		t.Errorf("the repository was changed:\n%s", status)
	}
}

func TestAReleaseThatIsNamedTwiceIsBuiltOnce(t *testing.T) {
	settings := Settings{Dir: project(t)}
	first, firstErr := Locate(t.Context(), "v1", settings)
	second, secondErr := Locate(t.Context(), "v1", settings)
	if err := errors.Join(firstErr, secondErr); err != nil {
		t.Fatal(err)
	}
	var progress bytes.Buffer
	if err := errors.Join(first.Build(t.Context(), &progress), second.Build(t.Context(), &progress)); err != nil {
		t.Fatal(err)
	}
	if builds := strings.Count(progress.String(), "building"); builds != 1 || second.Unbuilt() {
		t.Errorf("it was built %d times, and Unbuilt is %t", builds, second.Unbuilt())
	}
}

func TestMistakesAreNamed(t *testing.T) {
	module := project(t)
	write(t, filepath.Join(module, "broken/main.go"), "package main\n\nfunc main() { undefined() }\n")
	for line, want := range map[string]string{
		"":                           "the command is empty",
		"op | tee log":               "without a shell",
		"op 'open":                   "a quote",
		"./absent":                   "no such file as ./absent",
		"./go.mod":                   "not executable",
		"v2":                         "git fetch --tags",
		"./absent@v1":                "at v1, operator/absent is not a folder",
		"./broken":                   "undefined: undefined",
		"example.com/op/cmd@v9.0.0":  "there is no package example.com/op/cmd at v9.0.0",
		"example.com/op/none@v1.0.0": "module example.com/op has no such folder",
	} {
		if _, err := resolve(t, module, line, "", &bytes.Buffer{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

// stamped is a program that prints its stamps, and a file of its source.
const stamped = `package main

import "os"

var version, commit, databaseVersion = "none", "none", "none"

func main() {
	asset, _ := os.ReadFile("asset")
	print(version, " ", commit, " ", databaseVersion, " ", string(asset))
}
`

func TestEachReleaseHasItsOwnSourceAndStamp(t *testing.T) {
	module := project(t)
	write(t, filepath.Join(module, "cmd/main.go"), stamped)
	write(t, filepath.Join(module, "asset"), "old")
	write(t, filepath.Join(module, "Makefile"), "PKG := main\nbuild:\n\tgo build -ldflags \"-X '$(PKG).version=$(VERSION)' -X main.databaseVersion=17\" ./cmd\n")
	git := exec.Command("sh", "-c", "git add . && git -c user.name=test -c user.email=test@example.com commit -qm second && git tag v2.0.0")
	git.Dir = module
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	says := func(line, ldflags string) (Command, string) {
		t.Helper()
		command, err := resolve(t, module, line, ldflags, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(command.Args[0])
		cmd.Dir = command.Dir
		output, _ := cmd.CombinedOutput()
		return command, string(output)
	}

	tag, _ := says("v2.0.0", "")
	if clean, _ := says(".", ""); clean.Source != tag.Source || tag.Source == "" || !slices.Equal(tag.Unstamped, []string{"main.databaseVersion"}) {
		t.Errorf("a clean tree at its tag is the same program, with one stamp left out; got\n%+v\n%+v", tag, clean)
	}
	write(t, filepath.Join(module, "asset"), "new")
	for _, c := range []struct{ line, ldflags, goflags, want string }{
		{"v2.0.0", "", "", "v2.0.0 none none old"},
		{".", "", "", "v2.0.0-dirty none none new"},
		{"v2.0.0", "-X main.databaseVersion=for-{version}", "", "v2.0.0 none for-v2.0.0 old"},
		{"v2.0.0", "", "'-ldflags=-X main.version=mine -X main.commit=abc'", "mine abc none old"},
	} {
		t.Setenv("GOFLAGS", "-modcacherw "+c.goflags)
		if _, got := says(c.line, c.ldflags); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}

	write(t, filepath.Join(module, "local.yaml"), "")
	if command, _ := says("v2.0.0 --config=local.yaml ./asset", ""); !slices.Equal(command.Args[1:], []string{"--config=" + filepath.Join(module, "local.yaml"), "./asset"}) {
		t.Errorf("only a file that the release lacks is taken from the user's folder; got %q", command.Args)
	}
	if tag, err := NewestTag(t.Context(), module); tag != "v2.0.0" {
		t.Errorf("the newest tag is %q, %v", tag, err)
	}
}

func TestADigestCoversAScriptsModules(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "main.sh"), ". lib/part.sh")
	command, err := resolve(t, dir, "sh main.sh", "", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	digests := map[string]bool{}
	for _, text := range []string{"one", "two", "one"} {
		write(t, filepath.Join(dir, "lib/part.sh"), text)
		digest, err := command.Digest()
		if err != nil {
			t.Fatal(err)
		}
		digests[digest] = true
	}
	if len(digests) != 2 {
		t.Errorf("two versions of a module gave the digests %v", digests)
	}
}
