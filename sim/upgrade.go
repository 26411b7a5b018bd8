package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/scenario/upgrade"
)

// Upgrade asks whether going through Options.Releases in order, and back again,
// restarts pods. docs/upgrades.md lists the steps.
type Upgrade struct {
	// Samples lists files, folders or kustomizations with the objects to make under
	// the first release. A path that starts with "//" is in that release's source.
	// With neither Samples nor State, it is "//config/samples".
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
}

// Switch is a change of release in an [Upgrade], and what it did to pods.
type Switch struct {
	// From equals To for the restart that serves as a control, and is empty for
	// stored state.
	From    string  `json:"from"`
	To      string  `json:"to"`
	Objects []Tally `json:"objects"`
}

// Tally counts the pods that a top-level object had before a [Switch], and how
// many of them were then restarted though nothing asked for it.
type Tally struct {
	Object    string `json:"object"`
	Pods      int    `json:"pods"`
	Restarted int    `json:"restarted"`
	// NotTested is set if a count of none shows nothing. [Result.Evidence] says why.
	NotTested bool `json:"notTested,omitempty"`
}

// Scenarios returns the scenarios to [Run] with o: one, or more if samples share
// a name. With one release and no State, they install the samples and restart it.
func (u Upgrade) Scenarios(ctx context.Context, o Options) ([]*Scenario, error) {
	return u.scenarios(ctx, o, false)
}

// scenarios gives the samples' Secrets stand-in values, if standIns is set.
func (u Upgrade) scenarios(ctx context.Context, o Options, standIns bool) ([]*Scenario, error) {
	if err := checkNames(o.Releases); err != nil {
		return nil, err
	}
	plan := upgrade.Plan{Rollback: !u.NoRollback, Kubernetes: u.Kubernetes, Index: manifest.Index{}}
	for _, r := range o.Releases {
		plan.Releases = append(plan.Releases, r.Name)
	}
	var err error
	switch files := (manifest.Files{FS: u.FS, Index: plan.Index}); {
	case len(o.Releases) == 0:
		err = errors.New("there is no release to check")
	case u.State != "" && len(u.Samples) > 0:
		err = errors.New("start from samples or from stored state, not both")
	case u.State != "":
		if plan.State, err = state.Read(files, u.State); err == nil {
			plan.Kubernetes = cmp.Or(plan.Kubernetes, plan.State.Kubernetes)
		}
	default:
		plan.Samples, err = o.Releases[0].samples(ctx, files, u.Samples, o.Progress)
	}
	if err != nil {
		return nil, err
	}
	if standIns {
		plan.Samples, _ = redact.Samples(plan.Samples)
	}
	var scenarios []*Scenario
	stories := plan.Scenarios()
	for i, story := range stories {
		if len(stories) > 1 {
			story.Name += fmt.Sprintf(" %d of %d", i+1, len(stories))
		}
		if err := story.Cluster.Validate(); err != nil {
			return nil, err
		}
		scenarios = append(scenarios, &Scenario{story: story, upgrade: true})
	}
	return scenarios, nil
}
