package runner

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/choice"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/step"
)

// Fresh returns the scenario of a fresh install: of inputs, in the cluster that
// s has under a setting.
func Fresh(s *scenario.Scenario, setting history.Setting, inputs []*unstructured.Unstructured) *scenario.Scenario {
	fresh := &scenario.Scenario{Cluster: s.Cluster}
	fresh.Cluster.Version = setting.Kubernetes
	for _, next := range s.Steps {
		if _, injects := next.Action.(*step.Inject); injects && len(fresh.Steps) < setting.Injections {
			fresh.Steps = append(fresh.Steps, scenario.Step{Action: next.Action})
		}
	}
	if setting.Release != "" {
		fresh.Steps = append(fresh.Steps, scenario.Step{Action: &step.Release{Name: setting.Release}})
	}
	fresh.Steps = append(fresh.Steps, scenario.Step{Action: step.Install(inputs), Settle: true})
	return fresh
}

// RunTwice performs a scenario without faults, and again with another seed,
// schedule, start time and order of nodes: whatever differs between the two is
// not decided by the scenario.
func RunTwice(ctx context.Context, s *scenario.Scenario, releases []*Release, patience time.Duration) (first, second history.History, err error) {
	config := Config{Releases: releases, Patience: patience, Choices: choice.FromSeed(0)}
	if first, err = Run(ctx, s, config); err != nil {
		return nil, nil, err
	}
	options, err := s.Cluster.Options()
	if err != nil {
		return nil, nil, err
	}
	other := *s
	other.Cluster.Nodes = slices.Clone(options.Nodes)
	slices.Reverse(other.Cluster.Nodes)
	// Every part of a date and a time of day differs.
	config.Seed, config.Choices, config.Start = 1, choice.FromSeed(1), 400*24*time.Hour+time.Hour+time.Minute+time.Second+time.Millisecond
	second, err = Run(ctx, &other, config)
	return first, second, err
}
