package scenario

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// FormatVersion is the newest version of the file format. Every earlier one
// must still load.
const FormatVersion = 1

const (
	maxSteps = 10_000
	// maxNodes is as many as Kubernetes is designed for.
	maxNodes = 5_000
)

// Scenario is a story in steps.
type Scenario struct {
	Name string
	// File is where it was read from.
	File         string
	Cluster      Cluster
	Declarations []declare.Declaration
	Waivers      []check.Waiver
	// Pods says what pods answer.
	Pods  []answer.Rule
	Steps []Step
	// State, if set, is what the cluster holds before the first release starts.
	State *state.State
	// Upgrade is set if rollcheck wrote it, to ask what a change of release does to pods.
	Upgrade bool
	// Watch is for how long a step that asks for it is watched. Zero leaves it to the clock.
	Watch time.Duration
}

// Step is an action, and whether the cluster settles after it.
type Step struct {
	step.Action
	Settle bool
	// Watch has the release watched afterwards, for what its timers do. Only an upgrade's
	// steps have it.
	Watch bool
	Line  int
}

// Cluster is the cluster that a scenario starts with.
type Cluster struct {
	Version     string         `json:"version,omitempty"`
	Nodes       []cluster.Node `json:"nodes,omitempty"`
	StartDelay  string         `json:"startDelay,omitempty"`
	BadImages   []string       `json:"badImages,omitempty"`
	EndlessJobs bool           `json:"endlessJobs,omitempty"`
}

// Options returns the settings of such a simulated cluster.
func (c Cluster) Options() (o cluster.Options, err error) {
	o.Version, o.Nodes, o.BadImages, o.EndlessJobs = kinds.DefaultVersion, c.Nodes, c.BadImages, c.EndlessJobs
	if c.Version != "" {
		if o.Version, err = kinds.ParseVersion(c.Version); err != nil {
			return o, err
		}
	}
	if c.StartDelay != "" {
		// A longer start would outlast the wait for the cluster to settle.
		if o.StartDelay, err = time.ParseDuration(c.StartDelay); err != nil || o.StartDelay <= 0 || o.StartDelay > 15*time.Minute {
			return o, fmt.Errorf("startDelay must be a duration above zero and up to 15m, not %q", c.StartDelay)
		}
	}
	if o.Nodes == nil {
		o.Nodes = cluster.DefaultNodes()
	}
	if len(o.Nodes) > maxNodes {
		return o, fmt.Errorf("%d nodes are over the limit of %d", len(o.Nodes), maxNodes)
	}
	named := map[string]bool{"": true}
	for _, node := range o.Nodes {
		if named[node.Name] {
			return o, errors.New("each node needs a name of its own")
		}
		named[node.Name] = true
	}
	return o, nil
}

// Validate checks that such a cluster can be made.
func (c Cluster) Validate() error {
	_, err := c.Options()
	return err
}

// UpTo returns the scenario without the steps after one, which counts from 1.
func (s *Scenario) UpTo(lastStep int) *Scenario {
	shorter := *s
	shorter.Steps = slices.Clone(s.Steps[:min(lastStep, len(s.Steps))])
	return &shorter
}

// Releases returns the names of the releases that the scenario installs.
func (s *Scenario) Releases() (names []string) {
	for _, next := range s.Steps {
		if release, ok := next.Action.(*step.Release); ok && !slices.Contains(names, release.Name) {
			names = append(names, release.Name)
		}
	}
	return names
}

// WithoutUpgrades returns the scenario with its first release in the place of each other.
func (s *Scenario) WithoutUpgrades() *Scenario {
	control := s.UpTo(len(s.Steps))
	for i, next := range control.Steps {
		if release, ok := next.Action.(*step.Release); ok {
			control.Steps[i].Action = &step.Release{Name: s.Releases()[0], Overlap: release.Overlap}
		}
	}
	return control
}
