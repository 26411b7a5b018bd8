package sim

import (
	"io/fs"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/rollcheck/rollcheck/internal/engine"
)

// Release is one build of an operator: a Setup function, or a Command. It is
// built and compiled at its first run, so reuse a Release, and do not change it
// afterwards.
type Release struct {
	// Name is what a scenario's release step calls it.
	Name string

	// Install lists its manifests: files, folders or kustomizations, with its CRDs
	// and webhook configurations. The operator's own Deployment and certificates
	// may be among them, and start no pod.
	//
	// If Command is built from source, a path that starts with "//" is in that
	// source, and with no paths it is searched, from "//config/default" on.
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

	// Command, in place of Setup, runs the operator as a process of its own, on the
	// wall clock. It is split into words as a shell would. After any NAME=value
	// words comes a program, a Go package ("./cmd", "example.com/op/cmd@v1.2.0")
	// or a git ref, and then arguments.
	Command string
	// Dir is where Command is looked for. If it is empty, here. A program runs there
	// too, and one that is built from source runs in its own source.
	Dir string
	// Deployment says whose arguments, environment and mounts Command is given:
	// NAME, NAME/CONTAINER or "none". If it is empty, those of the Deployment in
	// Install that is evidently the operator's.
	Deployment string
	// LDFlags are for the linker, if Command is built from source. In them, {version}
	// and {commit} stand for the release's own.
	LDFlags string

	// Description says in reports what the release is. If it is empty, they show
	// Command, or the name of Setup.
	Description string

	once     sync.Once
	prepared *engine.Release
}

// engine returns the same value each time, since that keeps what was built.
func (r *Release) engine() *engine.Release {
	if r == nil {
		return nil
	}
	r.once.Do(func() {
		r.prepared = &engine.Release{
			Name: r.Name, Description: r.Description, Install: r.Install, FS: r.FS,
			Scheme: r.Scheme, Options: r.Options, Setup: r.Setup,
			Command: r.Command, Dir: r.Dir, Deployment: r.Deployment, LDFlags: r.LDFlags,
		}
	})
	return r.prepared
}
