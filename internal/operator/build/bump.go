package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/rollcheck/rollcheck/internal/base/printable"
)

// Bump is what was done to a program's Kubernetes libraries.
type Bump struct {
	// With says which libraries it has now.
	With string
	// Failed has the more complete bumps that were tried first, each with its error.
	Failed []string
	// Changes are those of the types that a pod template is made of.
	Changes TypeChanges
}

// Bump builds the command's program from the same source with newer Kubernetes libraries:
// those of a version, or else of the next minor one. Where there is none, it builds with a
// copy of the pod types that has one more field. The source is left as it is, since the go
// command is given a go.mod elsewhere.
func (c *Command) Bump(ctx context.Context, wanted string, progress io.Writer) (*Bump, error) {
	if c.made.tree == "" {
		return nil, errors.New("it is not built from Go source, so it has no libraries to raise; name a Go package or a git ref")
	}
	b := bumper{builder: builder{ctx: ctx}, made: c.made, progress: progress}
	var err error
	if b.made.program, err = Cached("programs", c.made.program, "bumped", wanted); err != nil {
		return nil, err
	}
	bump, err := b.bump(wanted)
	if err != nil {
		return nil, err
	}
	for expected, source := range c.Files {
		if source == c.Args[0] {
			c.Files[expected] = b.made.program
		}
	}
	c.Args[0], c.pending = b.made.program, nil
	c.Origin += " with " + bump.With
	return bump, nil
}

type bumper struct {
	builder
	made     build
	progress io.Writer
	mod      requirements
	// before has the folders of the pod types, as the source has them.
	before []string
}

func (b bumper) bump(wanted string) (_ *Bump, err error) {
	if b.mod, err = b.readRequirements(b.made.tree); err != nil {
		return nil, err
	}
	current := b.mod.versionOf(apiModule)
	if current == nil {
		return nil, fmt.Errorf("its go.mod does not require %s, so it has no libraries to raise", apiModule)
	}
	published, err := b.output("/", []string{"GOWORK=off", "GOFLAGS="}, "go", "list", "-m", "-versions", apiModule)
	if err != nil {
		return nil, fmt.Errorf("looking up the versions of %s: %w", apiModule, err)
	}
	target, err := chooseVersion(current, wanted, strings.Fields(published))
	if err != nil {
		return nil, err
	}
	if b.before, err = b.typeFolders(b.made.goEnv, b.made.goFlags...); err != nil {
		return nil, err
	}
	if target == nil {
		return b.withNewField()
	}
	var failed []string
	for _, r := range b.mod.raisings(target) {
		bump, err := b.buildWith(r.name, func(run func(...string) error) error { return b.raise(r, target, run) })
		if b.ctx.Err() != nil {
			return nil, b.ctx.Err()
		}
		if err == nil {
			bump.Failed = failed
			return bump, nil
		}
		failed = append(failed, fmt.Sprintf("%s: %s", r.name, oneLineOf(err)))
	}
	const remedy = "to test it: raise them and port the code in your working tree, then run rollcheck upgrade --from HEAD"
	return nil, fmt.Errorf("it does not build with any of the newer libraries:\n  %s\n%s", strings.Join(failed, "\n  "), remedy)
}

var downloading = regexp.MustCompile(`(?m)^go: downloading .*$`)

// oneLineOf shortens what the go command printed, less its progress, which would crowd out the cause.
func oneLineOf(err error) string {
	text := downloading.ReplaceAllString(err.Error(), "")
	return printable.Abridge(strings.Join(strings.Fields(text), " "), 400)
}

func (b bumper) raise(r raising, target *version.Version, run func(...string) error) error {
	// A module that is replaced by another version of itself would stay at that one.
	for _, replaced := range b.mod.Replace {
		isRaised := slices.ContainsFunc(r.modules, func(name string) bool { return strings.HasPrefix(name, replaced.Old.Path+"@") })
		if !isRaised {
			continue
		}
		if err := run("mod", "edit", "-dropreplace="+strings.TrimSuffix(replaced.Old.Path+"@"+replaced.Old.Version, "@")); err != nil {
			return err
		}
	}
	if err := run(append([]string{"get"}, r.modules...)...); err != nil || !r.keepsClient {
		return err
	}
	api, err := b.withDroppedPackages(target)
	if err != nil {
		return err
	}
	return run("mod", "edit", "-replace="+apiModule+"="+api)
}

// buildWith builds the program once edit has run go commands on a copy of its go.mod.
func (b bumper) buildWith(name string, edit func(run func(...string) error) error) (*Bump, error) {
	fmt.Fprintf(b.progress, "building %s with %s; the first time takes minutes\n", b.made.origin, name)
	bump := &Bump{With: name}
	err := produce(b.made.program, func(scratch Scratch) error {
		if err := copyModuleFiles(b.made.tree, scratch.Folder); err != nil {
			return err
		}
		b.group = scratch.group
		env := []string{"GOWORK=off", "GOTMPDIR=" + scratch.Folder, "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
		modfile := "-modfile=" + filepath.Join(scratch.Folder, "go.mod")
		run := func(args ...string) error {
			// Flags come after the command's name, which for go mod is two words.
			at := 1
			if args[0] == "mod" {
				at = 2
			}
			_, err := b.output(b.made.tree, env, slices.Concat([]string{"go"}, args[:at], []string{modfile}, args[at:])...)
			return err
		}
		if err := edit(run); err != nil {
			return err
		}
		if err := run("build", "-mod=mod", "-buildvcs=false", "-ldflags=-s -w "+b.made.flags, "-o", scratch.Result, b.made.pkg); err != nil {
			return err
		}
		after, err := b.typeFolders(env, modfile, "-mod=mod")
		if err != nil {
			return err
		}
		bump.Changes, err = compareTypes(b.before, after)
		return err
	})
	return bump, err
}

func copyModuleFiles(from, to string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(from, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// typeFolders returns those of the packages that declare a pod template: core/v1, and then meta/v1.
func (b bumper) typeFolders(env []string, flags ...string) ([]string, error) {
	packages := []string{apiModule + "/core/v1", machineryModule + "/pkg/apis/meta/v1"}
	text, err := b.output(b.made.tree, env, slices.Concat([]string{"go", "list", "-find", "-f", "{{.Dir}}"}, flags, packages)...)
	if err != nil {
		return nil, fmt.Errorf("looking for the pod types: %w", err)
	}
	return strings.Split(text, "\n"), nil
}
