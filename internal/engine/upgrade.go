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

// ScenariosFrom is Scenarios for a state that is in no file. u.State only names it.
func (u Upgrade) ScenariosFrom(stored *state.State, o Options) ([]*scenario.Scenario, error) {
	if err := u.Validate(o); err != nil {
		return nil, err
	}
	return u.write(upgrade.Plan{State: stored}, o)
}

// Validate finds the mistakes that show without reading or building anything.
func (u Upgrade) Validate(o Options) error {
	if err := checkNames(o.Releases); err != nil {
		return err
	}
	switch {
	case len(o.Releases) == 0:
		return errors.New("there is no release to check")
	case u.Watch < 0:
		return errors.New("the time to watch cannot be negative")
	case u.State != "" && len(u.Samples) > 0:
		return errors.New("start from samples or from stored state, not both")
	}
	return nil
}

// scenarios gives the samples' Secrets stand-in values, if standIns is set.
func (u Upgrade) scenarios(ctx context.Context, o Options, standIns bool) ([]*scenario.Scenario, error) {
	err := u.Validate(o)
	if err != nil {
		return nil, err
	}
	plan := upgrade.Plan{Index: manifest.Index{}}
	files := manifest.Files{FS: u.FS, Index: plan.Index}
	if u.State != "" {
		plan.State, err = state.Read(files, u.State)
	} else {
		plan.Samples, err = o.Releases[0].Samples(ctx, files, u.Samples, o.Progress)
	}
	if err != nil {
		return nil, err
	}
	if standIns {
		plan.Samples, _ = redact.Samples(plan.Samples)
	}
	return u.write(plan, o)
}

// write completes a plan that has its samples or its state.
func (u Upgrade) write(plan upgrade.Plan, o Options) ([]*scenario.Scenario, error) {
	plan.Rollback, plan.Kubernetes, plan.Watch = !u.NoRollback, u.Kubernetes, u.Watch
	if plan.State != nil {
		plan.Kubernetes = cmp.Or(plan.Kubernetes, plan.State.Kubernetes)
	}
	for _, r := range o.Releases {
		plan.Releases = append(plan.Releases, r.Name)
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
