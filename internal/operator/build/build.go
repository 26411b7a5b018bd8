package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rollcheck/rollcheck/internal/operator/discover"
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// compile builds a package in its own module, so that it keeps the dependencies
// that it was released with.
func (made build) compile(ctx context.Context, progress io.Writer) error {
	fmt.Fprintf(progress, "building %s; the first time takes minutes\n", made.origin)
	err := produce(made.program, func(scratch Scratch) error {
		args := append([]string{"go", "build", "-buildvcs=false", "-ldflags=-s -w " + made.flags, "-o", scratch.Result}, made.compilerFlags()...)
		env := append([]string{"GOTMPDIR=" + scratch.Folder, "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}, made.goEnv...)
		b := builder{ctx: ctx, group: scratch.group}
		if _, err := b.output(made.tree, env, append(args, made.pkg)...); err != nil {
			return err
		}
		if _, err := exec.LookPath(scratch.Result); err != nil {
			return errors.New("it is not a main package")
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("building %s: %w", made.origin, withSubmodules(err, made.absentSubmodules))
	}
	return nil
}

func (made build) compilerFlags() []string {
	// Go keeps a compiled package by its folder, and each ref has a vendor folder of its own.
	// Other projects go without the flag, and share what the user's own builds compiled.
	if exists(filepath.Join(made.tree, "vendor", "modules.txt")) {
		return append([]string{"-trimpath"}, made.goFlags...)
	}
	return made.goFlags
}

// keepOnce decides where the program of sources that cannot change is kept. It is built only
// if it is not there.
func (b builder) keepOnce(made *build) (err error) {
	if made.flags, made.unstamped, err = b.linkerFlags(*made); err != nil {
		return err
	}
	if made.program, err = b.kept(made.fixedAt, made.pkg, made.flags); err != nil {
		return err
	}
	made.isKept = true
	return nil
}

// isStale tells whether the program must be built before it is run.
func (made build) isStale() bool {
	if made.isKept {
		return !exists(made.program)
	}
	hasSource := made.tree != ""
	return hasSource
}

// fromWorkingTree has it built every time, and leaves it to Go to know what changed.
func (b builder) fromWorkingTree(path string) (made build, err error) {
	if made.tree, made.pkg, err = mainPackage(path); err != nil {
		return made, err
	}
	if made.program, err = Cached("programs", path, b.ldflags); err != nil {
		return made, err
	}
	made.origin = made.pkg + " in " + made.tree
	b.describeWorkingTree(&made)
	made.flags, made.unstamped, err = b.linkerFlags(made)
	return made, err
}

// ErrNoOperator is for a folder that has none to take by default.
var ErrNoOperator = errors.New("no operator is named")

// HasOperator fails unless a folder stands for a main package.
func HasOperator(dir string) error {
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	_, _, err = mainPackage(path)
	switch {
	case errors.Is(err, errNoModule):
		return fmt.Errorf("%w, and this folder is not in a Go module", ErrNoOperator)
	case errors.Is(err, discover.ErrNoMain):
		return fmt.Errorf("%w, and this folder has no main package", ErrNoOperator)
	}
	return err
}

var errNoModule = errors.New("not in a Go module")

// mainPackage returns a path as a module's root, and a package of that module. The root of
// a module, or of a repository, stands for the operator that is in it.
func mainPackage(path string) (tree, pkg string, err error) {
	if strings.HasSuffix(path, ".go") {
		path = filepath.Dir(path)
	}
	if exists(filepath.Join(path, "go.mod")) || exists(filepath.Join(path, ".git")) {
		return operatorIn(path)
	}
	return packageOf(path)
}

func operatorIn(root string) (tree, pkg string, err error) {
	folder, err := discover.Main(root)
	if err != nil {
		return "", "", fmt.Errorf("in %s, %w; name the package, as in ./cmd/manager or ./cmd/manager@REF, or set main in rollcheck.yaml", root, err)
	}
	return packageOf(folder)
}

func packageOf(folder string) (tree, pkg string, err error) {
	tree = discover.ModuleOf(folder)
	if tree == "" {
		return "", "", fmt.Errorf("%s is %w; name the operator's program instead", folder, errNoModule)
	}
	if !discover.MayBeMain(folder) {
		return "", "", fmt.Errorf("%w at %s; name the folder that has the operator's func main", discover.ErrNoMain, folder)
	}
	pkg, err = packageAt(tree, folder)
	return tree, pkg, err
}

func packageAt(tree, folder string) (string, error) {
	relative, err := filepath.Rel(tree, folder)
	return strings.TrimSuffix("./"+relative, "/."), err
}
