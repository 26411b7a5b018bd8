package sim

import (
	"context"
	"io"
	"io/fs"
	"time"

	"github.com/rollcheck/rollcheck/internal/engine"
)

// Upgrade asks whether going through Options.Releases in order, and back again,
// restarts pods. docs/upgrades.md lists the steps.
type Upgrade struct {
	// Samples lists files, folders or kustomizations with the objects to make under
	// the first release. A path that starts with "//" is in that release's source.
	// With neither Samples nor State, that source is searched, from "//config/samples" on.
	Samples []string
	// State, in place of Samples, is what the cluster holds before the first
	// release starts: a file from kubectl get -o yaml, or from [Upgrade.Save].
	// One release is then enough. Only spurious-rollout, crash, stranded, and the writes that
	// never stop or never succeed, of unsettled, are checked.
	State string
	// FS is where those paths lead. If it is nil, they are on disk.
	FS fs.FS
	// NoRollback skips the way back.
	NoRollback bool
	// Kubernetes is the cluster's version. If it is empty, it is the one that State
	// was saved on, or else the default.
	Kubernetes string
	// Watch is for how long each release is left to its timers and resyncs, once it has
	// taken over. Zero means 25 hours, or 15 seconds on the wall clock.
	Watch time.Duration
}

// Scenarios returns the scenarios to [Run] with o: one, or more if samples share
// a name. With one release and no State, they install the samples and restart it.
func (u Upgrade) Scenarios(ctx context.Context, o Options) ([]*Scenario, error) {
	stories, err := engine.Upgrade(u).Scenarios(ctx, o.Engine())
	var scenarios []*Scenario
	for _, story := range stories {
		scenarios = append(scenarios, &Scenario{story})
	}
	return scenarios, err
}

// Save makes the samples under the last of o's releases, and writes the objects that
// result, for later releases to be checked against as [Upgrade.State]. It writes nothing
// unless the result is Passed.
//
// Unless withSecrets is set, no Secret of the samples or of the install manifests reaches
// w: the release is given stand-ins for the former, and the latter are replaced. So are
// the Secrets that it generates, unless it then takes the state for changed. Those are
// kept in that case, since they were made up in a simulation, and open nothing.
func (u Upgrade) Save(ctx context.Context, w io.Writer, o Options, withSecrets bool) (*Result, error) {
	result, err := engine.Upgrade(u).Save(ctx, w, o.Engine(), withSecrets)
	return resultOf(result), err
}
