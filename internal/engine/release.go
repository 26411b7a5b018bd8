package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/run/runner"
)

// Release is one build of an operator: a Setup function, or a Command. It keeps what its
// first run built. sim.Release describes each field.
type Release struct {
	Name        string
	Description string
	Install     []string
	FS          fs.FS

	Scheme  *runtime.Scheme
	Options manager.Options
	Setup   func(manager.Manager) error

	Command    string
	Dir        string
	Deployment string
	LDFlags    string

	mu        sync.Mutex
	command   *build.Command
	manifests []*unstructured.Unstructured
	built     *built
	// compiled is by the image that it runs as.
	compiled map[string]*runner.Release
}

// built is a release whose program and manifests are at hand.
type built struct {
	Program
	// identity is equal for two releases that are the same program.
	identity, version string
	// unstamped has the variables that the project's own build would have set.
	unstamped []string
	kinds     []declarable
}

// inTree starts a path that is within a release's source.
const inTree = "//"

func checkNames(releases []*Release) error {
	for i, r := range releases {
		switch {
		case r == nil || r.Name == "":
			return errors.New("each of Releases must be set, and needs a Name, for scenarios to install it by")
		case slices.ContainsFunc(releases[:i], func(o *Release) bool { return o.Name == r.Name }):
			return fmt.Errorf("two releases are called %q; each needs a Name of its own", r.Name)
		}
	}
	return nil
}

// build finds or builds the release's program, and reads its manifests.
func (r *Release) build(ctx context.Context, progress io.Writer) (_ *built, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.built == nil {
		if r.built, err = r.read(ctx, progress); err != nil {
			return nil, fmt.Errorf("release %q: %w", r.Name, err)
		}
	}
	return r.built, nil
}

func (r *Release) read(ctx context.Context, progress io.Writer) (*built, error) {
	if (r.Setup == nil) == (r.Command == "") {
		return nil, errors.New("it needs a Setup that adds the operator's controllers to the manager, or else a Command")
	}
	manifests, err := r.readManifests(ctx, progress)
	if err != nil {
		return nil, err
	}
	b := &built{kinds: kindsIn(manifests)}
	if b.Program, err = r.describe(); err != nil {
		return nil, err
	}
	if r.command == nil {
		return b, nil
	}
	program, err := command.NewProgram(*r.command, manifests, r.Deployment)
	if err != nil {
		return nil, err
	}
	b.Image, b.identity, b.version, b.unstamped = program.Image(), b.Digest, r.command.Version, r.command.Unstamped
	if r.command.Source != "" {
		b.identity = fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.command.Source)))
	}
	return b, nil
}

// compile readies a release that is built to run as an image.
func (r *Release) compile(image string) (_ *runner.Release, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.compiled[image] != nil {
		return r.compiled[image], nil
	}
	compiled, err := r.compileAs(image)
	if err != nil {
		return nil, fmt.Errorf("release %q: %w", r.Name, err)
	}
	if r.compiled == nil {
		r.compiled = map[string]*runner.Release{}
	}
	r.compiled[image] = compiled
	return compiled, nil
}

func (r *Release) compileAs(image string) (*runner.Release, error) {
	manifests := r.manifests
	if r.Setup != nil {
		return runner.NewRelease(r.Name, inprocess.Program{Scheme: r.Scheme, Options: r.Options, Setup: r.Setup}, manifests)
	}
	if image != r.built.Image {
		manifests = command.Retag(manifests, r.built.Image, image)
	}
	program, err := command.NewProgram(*r.command, manifests, r.Deployment)
	if err != nil {
		return nil, err
	}
	return runner.NewCommandRelease(r.Name, program, manifests)
}

// Manifests returns the release's install manifests. It builds the release, if they are in
// its source.
func (r *Release) Manifests(ctx context.Context, progress io.Writer) ([]*unstructured.Unstructured, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.readManifests(ctx, progress)
}

// Program describes the release as it is on disk now, which may not be as it was built.
func (r *Release) Program(ctx context.Context) (Program, error) {
	b, err := r.build(ctx, nil)
	if err != nil {
		return Program{}, err
	}
	p, err := r.describe()
	p.Image = b.Image
	return p, err
}

func (r *Release) readManifests(ctx context.Context, progress io.Writer) ([]*unstructured.Unstructured, error) {
	if r.manifests != nil {
		return r.manifests, nil
	}
	// A mistake in a path should not have to wait for a build.
	local := slices.DeleteFunc(slices.Clone(r.Install), func(path string) bool { return strings.HasPrefix(path, inTree) })
	manifests, err := manifest.Files{FS: r.FS}.ReadAll(local)
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Clone(r.Install), func(path string) bool { return slices.Contains(local, path) })
	if err := r.resolve(ctx, progress); err != nil {
		return nil, err
	}
	if len(r.Install) == 0 && r.tree() != "" {
		paths = []string{inTree + "config/default"}
	}
	more, err := r.readTree(paths, "--install", manifest.Files{}.Read)
	if err != nil {
		return nil, err
	}
	r.manifests = slices.Concat(manifests, more)
	return r.manifests, nil
}

func (r *Release) resolve(ctx context.Context, progress io.Writer) error {
	if r.Command == "" || r.command != nil {
		return nil
	}
	if progress == nil {
		progress = io.Discard
	}
	command, err := build.Resolve(ctx, r.Dir, r.Command, r.LDFlags, progress)
	if err == nil {
		r.command = &command
	}
	return err
}

func (r *Release) tree() string {
	if r.command == nil {
		return ""
	}
	return r.command.Tree
}

// readTree reads paths in the release's source. flag is how to give others.
func (r *Release) readTree(paths []string, flag string, read func(string) ([]*unstructured.Unstructured, error)) (objects []*unstructured.Unstructured, err error) {
	for _, path := range paths {
		inside := strings.TrimPrefix(path, inTree)
		if r.tree() == "" {
			return nil, fmt.Errorf("it is not built from source, so it has no %s; name the manifests with %s", inside, flag)
		}
		if _, err := os.Stat(filepath.Join(r.tree(), inside)); err != nil {
			return nil, fmt.Errorf("its source has no %s; name the manifests with %s", inside, flag)
		}
		more, err := read(filepath.Join(r.tree(), inside))
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

// Samples reads objects from paths, which may be in the release's source.
func (r *Release) Samples(ctx context.Context, files manifest.Files, paths []string, progress io.Writer) (samples []*unstructured.Unstructured, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(paths) == 0 {
		paths = []string{inTree + "config/samples"}
	}
	for _, path := range paths {
		var more []*unstructured.Unstructured
		if !strings.HasPrefix(path, inTree) {
			more, err = files.ReadSamples(path)
		} else if err = r.resolve(ctx, progress); err == nil {
			more, err = r.readTree([]string{path}, "-f", manifest.Files{Index: files.Index}.ReadSamples)
		}
		if err != nil {
			return nil, fmt.Errorf("release %q: %w", r.Name, err)
		}
		samples = append(samples, more...)
	}
	return samples, nil
}
