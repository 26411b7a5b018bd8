package build

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// shell runs a script in a folder, with a git that can commit, and clone from disk.
func shell(t *testing.T, dir, script string) {
	t.Helper()
	const git = `git() { command git -c user.name=test -c user.email=test@example.com -c protocol.file.allow=always "$@"; }; `
	cmd := exec.Command("sh", "-ec", git+script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestARefHasItsSubmodulesAsTheyWere(t *testing.T) {
	t.Setenv(cacheVariable, t.TempDir())
	library, repository := t.TempDir(), t.TempDir()
	write(t, filepath.Join(repository, "go.mod"), goMod)
	write(t, filepath.Join(repository, "main.go"), mainFile("a"))
	shell(t, library, "git init -q; echo old > asset; git add .; git commit -qm first")
	shell(t, repository, "git init -q; git submodule add -q '"+library+"' deps/library; git add .; git commit -qm first; git tag v1")
	shell(t, repository, "cd deps/library; echo new > asset; git commit -qam second")

	command, err := Locate(t.Context(), "v1", Settings{Dir: repository})
	if err != nil {
		t.Fatal(err)
	}
	if asset, err := os.ReadFile(filepath.Join(command.Tree, "deps/library/asset")); string(asset) != "old\n" {
		t.Errorf("the submodule has %q, %v", asset, err)
	}

	shell(t, repository, "git submodule deinit -q -f --all")
	if command, err = Locate(t.Context(), "v1", Settings{Dir: repository}); err != nil {
		t.Fatal(err)
	}
	if explained := command.Explain(os.ErrNotExist).Error(); !strings.Contains(explained, "submodule deps/library; get it with git submodule update") {
		t.Errorf("an error does not tell of the submodule: %s", explained)
	}
}

func TestARepositoryStandsForTheOperatorInIt(t *testing.T) {
	module := project(t)
	repository := filepath.Dir(module)
	for _, c := range []struct{ line, main, want string }{
		{".", "", "./operator/cmd"},
		{"v1", "", "./operator/cmd"},
		{".", filepath.Join(module, "tool"), "./operator/tool"},
		{"git:v1", filepath.Join(module, "tool"), "./operator/tool"},
	} {
		command, err := Locate(t.Context(), c.line, Settings{Dir: repository, Main: c.main})
		if err != nil || command.Main != c.want || !command.Unbuilt() {
			t.Errorf("%+v: got %q, %v", c, command.Main, err)
		}
	}
}

// stuckBuild is the variable that makes this test's program one that builds, and never ends.
const stuckBuild = "ROLLCHECK_TEST_BUILD"

func TestABuildEndsWithItsParent(t *testing.T) {
	if module := os.Getenv(stuckBuild); module != "" {
		_, err := resolve(t, module, ".", "", io.Discard)
		t.Fatal("the build ended: ", err)
	}
	module, tools := project(t), t.TempDir()
	// The compiler holds this pipe open, so its end is that of the compiler.
	pipe := filepath.Join(tools, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(tools, "go"), "#!/bin/sh\n[ $1 = build ] || exit 0\nexec > '"+pipe+"'\necho \"$GOTMPDIR\"\ntail -f /dev/null\n")
	// The watchdog's rm holds another, so its end is that of the cleaning up.
	write(t, filepath.Join(tools, "rm"), "#!/bin/sh\nexec > '"+pipe+"2'\nPATH=${PATH#*:} rm \"$@\"\n")
	shell(t, tools, "chmod +x go rm; mkfifo pipe2")

	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), stuckBuild+"="+module, "PATH="+tools+":"+os.Getenv("PATH"))
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	compiler, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer compiler.Close()
	scratch, _ := bufio.NewReader(compiler).ReadString('\n')
	if scratch = strings.TrimSpace(scratch); !exists(scratch) {
		t.Fatalf("the build has no folder %q", scratch)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait() // It was killed.
	_, _ = io.ReadAll(compiler)
	_, _ = os.ReadFile(pipe + "2")
	if exists(scratch) {
		t.Error("the build's folder is left")
	}
}

func TestRefsShareTheirVendoredPackages(t *testing.T) {
	t.Setenv(cacheVariable, t.TempDir())
	repository := t.TempDir()
	write(t, filepath.Join(repository, "go.mod"), goMod+"\nrequire example.com/dep v1.0.0\n")
	write(t, filepath.Join(repository, "vendor/modules.txt"), "# example.com/dep v1.0.0\n## explicit; go 1.24\nexample.com/dep\n")
	write(t, filepath.Join(repository, "vendor/example.com/dep/dep.go"), "package dep\n")
	write(t, filepath.Join(repository, "main.go"), "package main\n\nimport _ \"example.com/dep\"\n\nfunc main() {}\n")
	shell(t, repository, "git init -q; git add .; git commit -qm first; git tag v1; git commit -qm second --allow-empty; git tag v2")
	compiled := func(ref string) string {
		command, err := Locate(t.Context(), ref, Settings{Dir: repository})
		if err != nil {
			t.Fatal(err)
		}
		list := slices.Concat([]string{"go", "list", "-export", "-f", "{{.BuildID}}"}, command.pending.compilerFlags(), []string{"example.com/dep"})
		id, err := builder{ctx: t.Context()}.output(command.Tree, nil, list...)
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	if first, second := compiled("v1"), compiled("v2"); first != second || first == "" {
		t.Errorf("Go keeps the package as %q for one ref, and as %q for the other", first, second)
	}
}
