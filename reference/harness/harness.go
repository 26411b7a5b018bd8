// Package harness describes the reference operator to rollcheck: its releases,
// and what it promises of a GroupSet.
package harness

import (
	"sync"

	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/flawed"
	"github.com/rollcheck/rollcheck/sim"
)

var scheme = sync.OnceValue(reference.NewScheme)

// Options returns the releases v1, v2 and v3, with the named flaw in each. With
// "", they are correct.
func Options(flaw string) (sim.Options, error) {
	options := sim.Options{Declarations: []sim.Declaration{{
		Kind:           v1alpha1.GroupSetKind.GroupKind().String(),
		GroupLabel:     v1alpha1.GroupLabel,
		Atomic:         true,
		Replicas:       ".spec.replicas",
		MaxUnavailable: ".spec.rollout.maxUnavailable",
		MinAvailable:   ".spec.minAvailable",
		Hold:           ".spec.rollout.partition",
		RevisionLimit:  ".spec.revisionHistoryLimit",
	}}}
	description := "the reference operator"
	if flaw != "" {
		description += " with the flaw " + flaw
	}
	for _, release := range reference.Releases() {
		setup := release.Setup
		if flaw != "" {
			named, err := flawed.Named(flaw)
			if err != nil {
				return sim.Options{}, err
			}
			setup = named.Setup(release)
		}
		options.Releases = append(options.Releases, &sim.Release{
			Name:        release.Name,
			Description: description,
			FS:          reference.Manifests,
			Install:     []string{release.Install()},
			Scheme:      scheme(),
			Setup:       setup,
		})
	}
	return options, nil
}
