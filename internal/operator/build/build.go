package build

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// cacheVariable, if set, is the folder in which builds are kept.
const cacheVariable = "ROLLCHECK_CACHE"

// Cached returns the path at which something is kept, which may not exist yet.
func Cached(kind string, key ...string) (string, error) {
	folder := os.Getenv(cacheVariable)
	if folder == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is nowhere to keep builds; set %s: %w", cacheVariable, err)
		}
		folder = filepath.Join(user, "rollcheck")
	}
	folder, err := filepath.Abs(filepath.Join(folder, kind))
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s/%s", key, runtime.GOOS, runtime.GOARCH))
	return filepath.Join(folder, fmt.Sprintf("%x", sum[:10])), os.MkdirAll(folder, 0o755)
}

// kept returns where a build that cannot change is kept, for these settings.
func (b builder) kept(key ...string) (string, error) {
	settings, err := b.output("/", nil, "go", "env", "GOVERSION", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED")
	if err != nil {
		return "", err
	}
	return Cached("programs", append(key, settings)...)
}

// produce has write make something in a scratch folder, and moves that to
// target. So an interrupted or simultaneous build leaves nothing half made.
func produce(target string, write func(scratch, result string) error) error {
	scratch, err := os.MkdirTemp(filepath.Dir(target), ".building-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	result := filepath.Join(scratch, "result")
	if err := write(scratch, result); err != nil {
		return err
	}
	if err := os.Rename(result, target); err != nil && !exists(target) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// output runs a tool. Its error has the end of what the tool said.
func (b builder) output(dir string, env []string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if b.ctx.Err() != nil {
		return "", b.ctx.Err()
	}
	if said := strings.Split(strings.TrimSpace(stderr.String()), "\n"); err != nil && said[0] != "" {
		const shown = 12
		err = errors.New(strings.Join(said[max(len(said)-shown, 0):], "\n"))
	}
	return strings.TrimSpace(stdout.String()), err
}

// compile builds a package in its own module, so that it keeps the dependencies
// that it was released with.
func (b builder) compile(made build, env []string, flags ...string) error {
	fmt.Fprintf(b.progress, "building %s; the first time takes minutes\n", made.origin)
	err := produce(made.program, func(scratch, result string) error {
		args := append([]string{"go", "build", "-buildvcs=false", "-ldflags=-s -w " + made.flags, "-o", result}, flags...)
		env = append(env, "GOTMPDIR="+scratch, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
		if _, err := b.output(made.tree, env, append(args, made.pkg)...); err != nil {
			return err
		}
		if _, err := exec.LookPath(result); err != nil {
			return errors.New("it is not a main package")
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("building %s: %w", made.origin, err)
	}
	return nil
}

// compileOnce is compile for sources that cannot change. It keeps the program.
func (b builder) compileOnce(made *build, env []string, flags ...string) (err error) {
	if made.flags, made.unstamped, err = b.linkerFlags(*made); err != nil {
		return err
	}
	if made.program, err = b.kept(made.fixedAt, made.pkg, made.flags); err != nil || exists(made.program) {
		return err
	}
	return b.compile(*made, env, flags...)
}

// fromWorkingTree builds every time, and leaves it to Go to know what changed.
func (b builder) fromWorkingTree(path string) (made build, err error) {
	if made.tree, err = moduleRoot(path); err != nil {
		return made, err
	}
	if made.program, err = Cached("programs", path, b.ldflags); err != nil {
		return made, err
	}
	if made.pkg, err = mainPackage(made.tree, path); err != nil {
		return made, err
	}
	made.origin = made.pkg + " in " + made.tree
	b.describeWorkingTree(&made)
	if made.flags, made.unstamped, err = b.linkerFlags(made); err != nil {
		return made, err
	}
	return made, b.compile(made, nil)
}

// HasOperator fails unless a folder is in a Go module with a program to build.
func HasOperator(dir string) error {
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	tree, err := moduleRoot(path)
	if err != nil {
		return errors.New("this folder is not in a Go module")
	}
	if _, err := mainPackage(tree, path); err != nil {
		return errors.New("this module has no main.go in cmd or at its top")
	}
	return nil
}

func moduleRoot(path string) (string, error) {
	for folder := path; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, "go.mod")) {
			return folder, nil
		}
	}
	return "", fmt.Errorf("%s is not in a Go module; name the operator's program instead", path)
}

// mainPackage returns a path as a package of its module. The module's root
// stands for its operator, wherever kubebuilder or custom would put that.
func mainPackage(tree, path string) (string, error) {
	if strings.HasSuffix(path, ".go") {
		path = filepath.Dir(path)
	}
	if path != tree {
		return packageAt(tree, path)
	}
	for _, pattern := range []string{"cmd", ".", "cmd/manager", "cmd/*operator*", "cmd/*controller*", "cmd/*"} {
		if found, _ := filepath.Glob(filepath.Join(tree, pattern, "main.go")); len(found) == 1 {
			return packageAt(tree, filepath.Dir(found[0]))
		}
	}
	return "", fmt.Errorf("%s has no main.go in cmd or at its top; name the package, as in ./cmd/manager or ./cmd/manager@REF", tree)
}

func packageAt(tree, folder string) (string, error) {
	relative, err := filepath.Rel(tree, folder)
	return strings.TrimSuffix("./"+relative, "/."), err
}

var exactVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+`)

func (b builder) fromModule(pkg, version string) (made build, err error) {
	m, err := b.download(pkg, version)
	if err != nil {
		return made, err
	}
	made = build{tree: m.Dir, origin: pkg + "@" + m.Version, version: m.Version, fixedAt: m.Path + "@" + m.Version}
	if made.pkg, err = mainPackage(m.Dir, filepath.Join(m.Dir, strings.TrimPrefix(pkg, m.Path))); err != nil {
		return made, err
	}
	err = b.compileOnce(&made, []string{"GOWORK=off"}, "-mod=readonly")
	return made, err
}

type module struct{ Path, Version, Dir, Error string }

// download finds the module that has a package: the one with the longest path.
func (b builder) download(pkg, version string) (m module, err error) {
	// What is in the module cache needs no network.
	networks := []string{"GOPROXY=off", "GOWORK=off"}
	if !exactVersion.MatchString(version) {
		networks = networks[1:]
	}
	var failure error
	for _, network := range networks {
		failure = nil
		for prefix := pkg; strings.Contains(prefix, "."); prefix = path.Dir(prefix) {
			text, err := b.output("/", []string{"GOWORK=off", network}, "go", "mod", "download", "-json", prefix+"@"+version)
			m = module{}
			if json.Unmarshal([]byte(text), &m) != nil {
				return m, fmt.Errorf("fetching %s@%s: %w", pkg, version, err)
			}
			if m.Error == "" && exists(filepath.Join(m.Dir, strings.TrimPrefix(pkg, m.Path))) {
				return m, nil
			}
			if m.Error == "" {
				failure = fmt.Errorf("module %s has no such folder", m.Path)
				break
			}
			failure = errors.Join(failure, errors.New(m.Error))
			if !strings.Contains(prefix, "/") {
				break
			}
		}
	}
	return m, fmt.Errorf("there is no package %s at %s:\n%w", pkg, version, failure)
}
