package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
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
		command, err := Resolve(t.Context(), module, c.line, &progress)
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
	if _, err := Resolve(t.Context(), module, "v1", &progress); err != nil || progress.Len() == 0 {
		t.Errorf("with other flags, it was not built again: %v", err)
	}
	if status, _ := exec.Command("git", "-C", module, "status", "--short").Output(); string(status) != " M cmd/main.go\n" {
		t.Errorf("the repository was changed:\n%s", status)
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
		if _, err := Resolve(t.Context(), module, line, &bytes.Buffer{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}
