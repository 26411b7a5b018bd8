package engine

import (
	"context"
	"io"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// Survey is what a release that is built from source would be run with.
type Survey struct {
	// Main is its package, as a path from the folder that it was looked for in.
	Main             string
	Install, Samples []string
	// Kind is that of its first sample.
	Kind string
	// Stamped has the variables that get its version, and Unstamped those that its own build
	// sets besides.
	Stamped, Unstamped []string
	Notes              []string
}

// Survey makes the searches and the checks that come before a build. With no samples, it
// searches for those too.
func (r *Release) Survey(ctx context.Context, samples []string) (Survey, error) {
	if err := r.check(ctx, io.Discard); err != nil {
		return Survey{}, err
	}
	if len(samples) == 0 {
		err := r.locked(func() (err error) {
			samples, err = r.findSamples(ctx, io.Discard)
			return err
		})
		if err != nil {
			return Survey{}, err
		}
	}
	objects, err := r.Samples(ctx, manifest.Files{Index: manifest.Index{}}, samples, io.Discard)
	if err != nil {
		return Survey{}, err
	}
	custom := slices.IndexFunc(objects, r.defines)
	return Survey{
		Main: r.command.Main, Install: r.installPaths, Samples: samples, Kind: objects[max(custom, 0)].GetKind(),
		Stamped: r.command.Stamped(), Unstamped: r.command.Unstamped, Notes: r.notes,
	}, nil
}
