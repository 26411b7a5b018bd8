package sim

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/rollcheck/rollcheck/internal/host"
	"github.com/rollcheck/rollcheck/internal/manifest"
	"github.com/rollcheck/rollcheck/internal/runner"
)

// Release is one build of an operator. Its manifests are compiled at its first
// run, so reuse a Release, and do not change it afterwards.
type Release struct {
	// Name is what a scenario's release step calls it.
	Name string

	// Install lists its manifests: files, folders or kustomizations, with its CRDs
	// and webhook configurations. The operator's own Deployment and certificates
	// may be among them, and are left out.
	Install []string
	// FS is where Install's paths lead. If it is nil, they are on disk.
	FS fs.FS

	// Scheme has the operator's types. If it is nil, that of Options is used.
	Scheme *runtime.Scheme
	// Options are the manager's. Leader election, periodic resync, the logger and
	// everything that listens on a socket are overridden.
	Options manager.Options
	// Setup adds controllers and webhooks to the manager. It is called for each
	// process that starts, so state that it creates is lost in a crash, as it
	// would be.
	Setup func(manager.Manager) error

	once     sync.Once
	compiled *runner.Release
	err      error
}

func (r *Release) compile() (*runner.Release, error) {
	r.once.Do(func() {
		if r.compiled, r.err = r.read(); r.err != nil {
			r.err = fmt.Errorf("release %q: %w", r.Name, r.err)
		}
	})
	return r.compiled, r.err
}

func (r *Release) read() (*runner.Release, error) {
	switch {
	case r.Name == "":
		return nil, errors.New("it needs a Name, for scenarios to install it by")
	case r.Setup == nil:
		return nil, errors.New("it needs a Setup that adds the operator's controllers to the manager")
	}
	var manifests []*unstructured.Unstructured
	for _, path := range r.Install {
		objects, err := manifest.Files{FS: r.FS}.Read(path)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, objects...)
	}
	return runner.NewRelease(r.Name, host.Program{Scheme: r.Scheme, Options: r.Options, Setup: r.Setup}, manifests)
}
