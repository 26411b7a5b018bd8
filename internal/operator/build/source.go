// Package build turns what a user calls a release into a command that can be
// run: it finds the program, or builds it and keeps it for next time.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Command is a program, and how to run it. It is ready to run once Build has returned.
type Command struct {
	// Args begins with the program's absolute path, or with image:REF.
	Args []string
	// Env has the NAME=value words that came before it.
	Env []string
	// Dir is where it runs: in its own source, if it has one.
	Dir string
	// Tree is the root of its module, if it is built from source, and Repository that of
	// all the source that came with it.
	Tree, Repository string
	// Main is its package, as a path from the folder that it was looked for in.
	Main string
	// Origin says what was built, or which program was found.
	Origin string
	// Version is what a release that was built from source calls itself.
	Version string
	// Source is equal for two builds of the same sources with the same flags, whose
	// bytes may still differ. It is empty if only the bytes can tell.
	Source string
	// LinkerFlags are those that it was built with, and Unstamped the variables that
	// its Makefile or Dockerfile would have set besides.
	LinkerFlags string
	Unstamped   []string

	// Image is set once one has been pulled.
	Image *Image
	// Files has those that the program's image would give it: absolute paths on this machine,
	// by the absolute paths at which it looks for them.
	Files map[string]string

	// made is how it is built, if it is.
	made build
	// pending is nil unless the program has yet to be built.
	pending          *build
	absentSubmodules []string
}

// Unbuilt tells whether Build or Pull has work to do.
func (c *Command) Unbuilt() bool {
	_, isImage := c.Reference()
	return c.pending != nil || isImage && c.Image == nil
}

// Build makes the program, unless it is there already.
func (c *Command) Build(ctx context.Context, progress io.Writer) error {
	if c.pending == nil {
		return nil
	}
	// Another release may be the same one, and have been built since.
	if c.pending.isStale() {
		if err := c.pending.compile(ctx, progress); err != nil {
			return err
		}
	}
	c.pending = nil
	return nil
}

// Explain adds what may be the cause to an error about a file of the command's source.
func (c *Command) Explain(err error) error { return withSubmodules(err, c.absentSubmodules) }

// gitPrefix marks a word as a git ref, where a program has that name too.
const gitPrefix = "git:"

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// split returns a line's variables, its first word and the rest.
func split(line string) (env []string, word string, args []string, err error) {
	parser := shellwords.NewParser()
	args, err = parser.Parse(line)
	switch {
	case err != nil:
		return nil, "", nil, fmt.Errorf("a quote or bracket is out of place in %q", line)
	case parser.Position >= 0:
		return nil, "", nil, fmt.Errorf("%q is run without a shell; for pipes and redirections, write sh -c '…'", line)
	}
	for len(args) > 0 && assignment.MatchString(args[0]) {
		env, args = append(env, args[0]), args[1:]
	}
	if len(args) == 0 {
		return nil, "", nil, errors.New("the command is empty")
	}
	if len(args) > 2 && args[0] == "go" && args[1] == "run" {
		// The operator's sandbox has no network to build with.
		args = args[2:]
		if strings.HasPrefix(args[0], "-") {
			return nil, "", nil, fmt.Errorf("put the flags of %q in GOFLAGS", line)
		}
	}
	return env, args[0], args[1:], nil
}

// Label is a short name for what a line runs: its version, or else its program.
func Label(line string) string {
	_, word, _, _ := split(line)
	if reference, isImage := strings.CutPrefix(word, ImagePrefix); isImage {
		return imageLabel(reference)
	}
	if at := strings.LastIndex(word, "@"); at >= 0 && !strings.Contains(word[at:], "/") {
		return word[at+1:]
	}
	if word == "." || strings.HasSuffix(word, ".go") || strings.HasPrefix(word, "./cmd") {
		return "current"
	}
	return filepath.Base(strings.TrimPrefix(word, gitPrefix))
}

// Settings are what a command line leaves unsaid.
type Settings struct {
	Dir string
	// Main is the absolute path of the package that "." and a bare git ref stand for. If it
	// is empty, that is searched for.
	Main string
	// LDFlags are for the linker, with {version} and {commit} for the release's own.
	LDFlags string
	// Files are paths on this machine, or ProgramFile, by where the program looks for them.
	Files map[string]string
}

// ProgramFile stands for a release's own executable.
const ProgramFile = "{program}"

// Locate reads a command line. It gets the program's source, if it has one, but builds
// nothing. The line's first word is the first of these that fits:
//
//	image:op:v1        a container image
//	bin/manager        a program, by path or on PATH
//	./cmd, .           a Go package here, as it is now
//	./cmd@v1.2.0       a Go package here, at a git ref
//	example.com/x@v1   a Go package at a version
//	v1.2.0, git:test   this module's operator at a git ref
//
// Paths and refs are as they are from s.Dir.
func Locate(ctx context.Context, line string, s Settings) (c Command, err error) {
	env, word, args, err := split(line)
	if err != nil {
		return c, err
	}
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return c, err
	}
	if strings.HasPrefix(word, ImagePrefix) {
		return Command{Args: append([]string{word}, args...), Env: env, Dir: dir, Origin: word}, nil
	}
	main, err := packageAt(dir, cmp.Or(s.Main, dir))
	if err != nil {
		return c, err
	}
	made, err := builder{ctx: ctx, dir: dir, main: main, ldflags: s.LDFlags}.find(word)
	if err != nil {
		return c, err
	}
	c = Command{
		Args: []string{made.program}, Env: env, Dir: cmp.Or(made.tree, dir), Tree: made.tree, Repository: made.repository,
		Origin: cmp.Or(made.origin, word), Version: made.version, LinkerFlags: made.flags, Unstamped: made.unstamped,
		absentSubmodules: made.absentSubmodules, made: made,
	}
	if made.tree != "" {
		if c.Main, err = packageAt(cmp.Or(made.here, dir), filepath.Join(made.tree, made.pkg)); err != nil {
			return c, err
		}
	}
	if made.isStale() {
		c.pending = &made
	}
	if made.fixedAt != "" {
		c.Source = strings.Join([]string{made.fixedAt, made.pkg, made.flags}, " ")
	}
	for _, arg := range args {
		c.Args = append(c.Args, reachable(arg, dir, c.Dir))
	}
	c.Files, err = c.placeFiles(s.Files)
	return c, err
}

// placeFiles makes both sides absolute. The program's own paths start from where it runs.
func (c *Command) placeFiles(files map[string]string) (map[string]string, error) {
	placed := map[string]string{}
	for expected, source := range files {
		if !filepath.IsAbs(expected) {
			expected = filepath.Join(c.Dir, expected)
		}
		if source == ProgramFile {
			placed[expected] = c.Args[0]
			continue
		}
		source, err := filepath.Abs(source)
		if err == nil {
			_, err = os.Stat(source)
		}
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		placed[expected] = source
	}
	return placed, nil
}

// reachable makes a path in an argument absolute if it names a file of the user's that
// the release's own source, where it runs, does not have.
func reachable(arg, written, runs string) string {
	flag, path := "", arg
	if name, value, inline := strings.Cut(arg, "="); inline {
		flag, path = name+"=", value
	}
	// A plain word may be a subcommand, even if a folder has its name.
	if !strings.ContainsAny(path, "./") || filepath.IsAbs(path) || exists(filepath.Join(runs, path)) || !exists(filepath.Join(written, path)) {
		return arg
	}
	return flag + filepath.Join(written, path)
}

// build is a program, and what it is built from, if anything.
type build struct {
	program string
	// isKept is set if the sources cannot change, so that a program once built will do.
	isKept bool
	// tree is the root of the module, and pkg the main package within it.
	tree, pkg  string
	repository string
	// here is the folder of a checkout that stands for the user's.
	here             string
	absentSubmodules []string
	origin           string
	version, commit  string
	// fixedAt is a commit or a module's version that the sources are exactly as.
	fixedAt string
	// flags are for the linker. goFlags and goEnv are for go build.
	flags          string
	goFlags, goEnv []string
	unstamped      []string
}

type builder struct {
	ctx                context.Context
	dir, main, ldflags string
	// group is the process group for tools to join. With zero, each has its own.
	group int
}

func (b builder) find(word string) (build, error) {
	if word == "." {
		word = b.main
	}
	path := word
	if !filepath.IsAbs(word) {
		path = filepath.Join(b.dir, word)
	}
	info, absent := os.Stat(path)
	local := strings.HasPrefix(word, ".") || filepath.IsAbs(word)
	switch pkg, version, versioned := strings.Cut(word, "@"); {
	case strings.HasPrefix(word, gitPrefix):
		return b.fromGit(b.main, strings.TrimPrefix(word, gitPrefix))
	case absent == nil && (info.IsDir() && local || strings.HasSuffix(word, ".go")):
		return b.fromWorkingTree(path)
	case absent == nil && !info.IsDir() && strings.Contains(word, "/"):
		if _, err := exec.LookPath(path); err != nil {
			return build{}, fmt.Errorf("%s is not executable; chmod +x it, or put its interpreter before it", word)
		}
		return build{program: path}, nil
	case versioned && strings.HasPrefix(word, "."):
		return b.fromGit(pkg, version)
	case local && errors.Is(absent, fs.ErrNotExist):
		return build{}, fmt.Errorf("there is no such file as %s", word)
	case local:
		return build{}, absent
	case versioned && strings.Contains(pkg, "."):
		return b.fromModule(pkg, version)
	}
	if program, err := exec.LookPath(word); err == nil && !strings.Contains(word, "/") {
		return build{program: program}, nil
	}
	if _, err := b.commit(word); err == nil {
		return b.fromGit(b.main, word)
	}
	if absent == nil {
		return build{}, fmt.Errorf("%s is not on PATH; for the one here, write ./%s", word, word)
	}
	return build{}, fmt.Errorf("%s is not a file, a program on PATH, a Go package with @version, or a git ref here (%s)", word, fetchAdvice)
}
