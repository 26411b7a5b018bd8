package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/choice"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// remembered has the latest twins, since every seed of a scenario needs the same.
var remembered = lru.New(256)

type twinKey struct {
	release         *Release
	cluster, inputs [sha256.Size]byte
}

// Twins returns the maker of a scenario's twins.
func Twins(ctx context.Context, s *scenario.Scenario, releases []*Release, patience time.Duration) func(history.Setting, *timeline.Inputs) (*twin.Twin, error) {
	return func(setting history.Setting, inputs *timeline.Inputs) (*twin.Twin, error) {
		fresh := prepared(s, setting)
		cluster, err := json.Marshal(fresh)
		if err != nil {
			return nil, err
		}
		key := twinKey{named(releases, setting.Release), sha256.Sum256(cluster), inputs.Digest()}
		known, _ := remembered.Get(key)
		if t, ok := known.(*twin.Twin); ok {
			return t, nil
		}
		fresh.Steps = append(fresh.Steps, scenario.Step{Action: step.Install(inputs.Objects()), Settle: true})
		t, err := installTwice(ctx, fresh, Config{Releases: releases, Patience: patience})
		if err == nil {
			remembered.Add(key, t)
		}
		return t, err
	}
}

// prepared returns the steps that bring a scenario's cluster to a setting.
func prepared(s *scenario.Scenario, setting history.Setting) scenario.Scenario {
	fresh := scenario.Scenario{Cluster: s.Cluster}
	fresh.Cluster.Version = setting.Kubernetes
	for _, next := range s.Steps {
		if _, injects := next.Action.(*step.Inject); injects && len(fresh.Steps) < setting.Injections {
			fresh.Steps = append(fresh.Steps, scenario.Step{Action: next.Action})
		}
	}
	if setting.Release != "" {
		fresh.Steps = append(fresh.Steps, scenario.Step{Action: &step.Release{Name: setting.Release}})
	}
	return fresh
}

// installTwice changes seed, schedule, start time and the order of nodes for the
// second install: whatever differs then is not decided by the inputs.
func installTwice(ctx context.Context, s scenario.Scenario, config Config) (*twin.Twin, error) {
	config.Choices = choice.FromSeed(0)
	first, err := Run(ctx, &s, config)
	if err != nil {
		return nil, err
	}
	if last, _ := first[len(first)-1].Fact.(history.Settled); !last.Quiet {
		// It failed or never settled, so there is nothing to compare.
		return twin.New(first, first)
	}
	options, err := s.Cluster.Options()
	if err != nil {
		return nil, err
	}
	s.Cluster.Nodes = slices.Clone(options.Nodes)
	slices.Reverse(s.Cluster.Nodes)
	config.Seed, config.Choices = 1, choice.FromSeed(1)
	// Every part of the date and of the time of day differs.
	config.Start = 400*24*time.Hour + time.Hour + time.Minute + time.Second + time.Millisecond
	second, err := Run(ctx, &s, config)
	if err != nil {
		return nil, err
	}
	return twin.New(first, second)
}
