package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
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

	// Shipping is what only the rollcheck command can say of a release.
	Shipping

	mu        sync.Mutex
	command   *build.Command
	manifests []*unstructured.Unstructured
	// installPaths is Install, or else what was found.
	installPaths []string
	// kinds is set once the release has been checked.
	kinds   []declarable
	checked bool
	// notes say where it is not as a user might think.
	notes []string
	built *built
	// compiled is by the image that it runs as.
	compiled map[string]*runner.Release
}

// Shipping has the settings of rollcheck.yaml that the Go API lacks.
type Shipping struct {
	// Main is the package that Command stands for, if it names none.
	Main  string
	Files map[string]string
	Helm  config.Helm
	// Kubernetes is the version that charts are rendered for.
	Kubernetes string
	// Render and Pull are nil in a program that does not link Helm and a registry's client.
	Render manifest.Renderer
	Pull   build.Puller
	// previous is the release that this one is an upgrade of, if any.
	previous *Release
}

// built is a release whose program and manifests are at hand.
type built struct {
	Program
	// identity is equal for two releases that are the same program.
	identity, version string
	// deployed is the image that its manifests name.
	deployed string
	// published is set if it is a registry's image, whose name is a fact.
	published bool
	// unstamped has the variables that the project's own build would have set.
	unstamped []string
	notes     []string
}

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

// locked calls do with the release's mutex held, and says in an error which release it is of.
func (r *Release) locked(do func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := do(); err != nil {
		return fmt.Errorf("release %q: %w", r.Name, err)
	}
	return nil
}

func (r *Release) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// locate gets the source of the release's command, if it has one.
func (r *Release) locate(ctx context.Context) error {
	if r.Command == "" || r.command != nil {
		return nil
	}
	command, err := build.Locate(ctx, r.Command, build.Settings{Dir: r.Dir, Main: r.Main, LDFlags: r.LDFlags, Files: r.Files})
	if err == nil {
		r.command = &command
	}
	return err
}

// check finds the mistakes that show without a build, which may take minutes.
func (r *Release) check(ctx context.Context, progress io.Writer) error {
	return r.locked(func() error {
		if r.checked {
			return nil
		}
		if (r.Setup == nil) == (r.Command == "") {
			return errors.New("it needs a Setup that adds the operator's controllers to the manager, or else a Command")
		}
		if err := r.readManifests(ctx, progress); err != nil {
			return err
		}
		if r.command != nil {
			if err := r.checkCommand(); err != nil {
				return err
			}
		}
		r.kinds, r.checked = kindsIn(r.manifests), true
		return nil
	})
}

func (r *Release) checkCommand() error {
	if r.isImage() {
		if err := r.checkImage(); err != nil {
			return err
		}
	}
	if len(r.command.Files) > 0 && !sandbox.Private() {
		return errors.New("files needs a private sandbox, and so Linux with user namespaces")
	}
	if _, err := command.NewProgram(*r.command, r.manifests, r.Deployment); err != nil || !r.unbuilt() {
		return err
	}
	return runner.CheckManifests(r.manifests)
}

// unbuilt tells whether a build or a pull is still ahead.
func (r *Release) unbuilt() bool { return r.command != nil && r.command.Unbuilt() }

// build makes the release's program, unless that is at hand.
func (r *Release) build(ctx context.Context, progress io.Writer) (*built, error) {
	if err := r.check(ctx, progress); err != nil {
		return nil, err
	}
	err := r.locked(func() (err error) {
		if r.built == nil {
			r.built, err = r.make(ctx, orDiscard(progress))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.built, nil
}

func (r *Release) make(ctx context.Context, progress io.Writer) (*built, error) {
	if r.command == nil {
		described, err := r.describe()
		if err != nil {
			return nil, err
		}
		return &built{Program: described}, nil
	}
	if err := r.command.Build(ctx, progress); err != nil {
		return nil, err
	}
	program, err := command.NewProgram(*r.command, r.manifests, r.Deployment)
	if err != nil {
		return nil, err
	}
	b := &built{version: r.command.Version, unstamped: r.command.Unstamped, deployed: program.Image()}
	image := b.deployed
	if r.isImage() {
		if image, err = r.pull(ctx, b.deployed, progress); err != nil {
			return nil, err
		}
		b.published = r.command.Image.Published
		r.noteLeftOut(program)
	}
	if b.Program, err = r.describe(); err != nil {
		return nil, err
	}
	b.Image, b.identity, b.notes = image, b.Digest, r.notes
	if r.command.Source != "" {
		b.identity = fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.command.Source)))
	}
	return b, nil
}

func orDiscard(progress io.Writer) io.Writer {
	if progress == nil {
		return io.Discard
	}
	return progress
}

// Build checks the releases, and then builds them. A run does so itself.
func (o Options) Build(ctx context.Context) error {
	progress := oneAtATime(o.Progress)
	if err := checkAll(ctx, o.Releases, progress); err != nil {
		return err
	}
	_, err := buildAll(ctx, o.Releases, progress)
	return err
}

// checkAll goes in order, so that a mistake in several releases is always told of the oldest.
func checkAll(ctx context.Context, releases []*Release, progress io.Writer) error {
	for _, r := range releases {
		if err := r.check(ctx, progress); err != nil {
			return err
		}
	}
	return nil
}

// buildAll builds one release at a time. Releases have most of their packages in common, and
// two go commands at once would each compile all of those. The newest is first, since it is
// the likeliest not to compile.
func buildAll(ctx context.Context, releases []*Release, progress io.Writer) (all []*built, err error) {
	all = make([]*built, len(releases))
	for i, r := range slices.Backward(releases) {
		if all[i], err = r.build(ctx, progress); err != nil {
			return nil, err
		}
	}
	return all, nil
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
	if deployed := r.built.deployed; deployed != "" && image != deployed {
		manifests = command.Retag(manifests, deployed, image)
	}
	program, err := command.NewProgram(*r.command, manifests, r.Deployment)
	if err != nil {
		return nil, err
	}
	return runner.NewCommandRelease(r.Name, program, manifests)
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
