package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/scenario/upgrade"
)

// Upgrade asks whether going through Options.Releases in order, and back again,
// restarts pods. sim.Upgrade describes each field.
type Upgrade struct {
	Samples    []string
	State      string
	FS         fs.FS
	NoRollback bool
	Kubernetes string
	Watch      time.Duration
}

// Scenarios returns the scenarios to Run with o: one, or more if samples share
// a name. With one release and no State, they install the samples and restart it.
func (u Upgrade) Scenarios(ctx context.Context, o Options) ([]*scenario.Scenario, error) {
	return u.scenarios(ctx, o, false)
}

// scenarios gives the samples' Secrets stand-in values, if standIns is set.
func (u Upgrade) scenarios(ctx context.Context, o Options, standIns bool) ([]*scenario.Scenario, error) {
	if err := checkNames(o.Releases); err != nil {
		return nil, err
	}
	plan := upgrade.Plan{Rollback: !u.NoRollback, Kubernetes: u.Kubernetes, Watch: u.Watch, Index: manifest.Index{}}
	for _, r := range o.Releases {
		plan.Releases = append(plan.Releases, r.Name)
	}
	var err error
	files := manifest.Files{FS: u.FS, Index: plan.Index}
	switch {
	case len(o.Releases) == 0:
		err = errors.New("there is no release to check")
	case u.Watch < 0:
		err = errors.New("the time to watch cannot be negative")
	case u.State != "" && len(u.Samples) > 0:
		err = errors.New("start from samples or from stored state, not both")
	case u.State != "":
		if plan.State, err = state.Read(files, u.State); err == nil {
			plan.Kubernetes = cmp.Or(plan.Kubernetes, plan.State.Kubernetes)
		}
	default:
		plan.Samples, err = o.Releases[0].Samples(ctx, files, u.Samples, o.Progress)
	}
	if err != nil {
		return nil, err
	}
	if standIns {
		plan.Samples, _ = redact.Samples(plan.Samples)
	}
	stories := plan.Scenarios()
	for i, story := range stories {
		if len(stories) > 1 {
			story.Name += fmt.Sprintf(" %d of %d", i+1, len(stories))
		}
		if err := story.Cluster.Validate(); err != nil {
			return nil, err
		}
		story.Upgrade = true
	}
	return stories, nil
}
