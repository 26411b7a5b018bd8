package fuzz

import (
	"io/fs"
	"math/rand/v2"

	"github.com/rollcheck/rollcheck/internal/search"
	"github.com/rollcheck/rollcheck/sim"
)

// Options say what is fuzzed. A path in them is written ".spec.replicas",
// ".spec.roles[*].size" or ".metadata.labels[example.com/team]".
type Options struct {
	// Sim has the releases, oldest first, and says how runs are judged. Its Checks
	// also make the steps that can trip them more common. Seed, Choices and Faults
	// are not used, since each scenario states its own.
	Sim sim.Options

	// Samples lists files, folders or kustomizations with the objects to start from,
	// and whatever those need. Objects of one kind and name are alternatives. For a
	// command that is built from source, no paths have that source searched.
	Samples []string
	// FS is where Samples' paths lead. If it is nil, they are on disk.
	FS fs.FS

	// WithSecrets has the samples' Secrets keep their values, in runs and so in the files
	// that are saved. Otherwise they get stand-ins of the same form.
	WithSecrets bool

	// Exclude lists paths that stay as the samples have them.
	Exclude []string
	// Pin gives paths a value, which they then keep.
	Pin map[string]any
	// Generators make the values of paths, in place of the built-in edits. A value
	// is anything that encodes as JSON, and nil removes the field.
	Generators map[string]func(*rand.Rand) any
	// Without names features to leave out, such as "node-failures".
	Without []string
}

func (o Options) search() search.Options {
	return search.Options{
		Engine: o.Sim.Engine(), Samples: o.Samples, FS: o.FS, WithSecrets: o.WithSecrets,
		Exclude: o.Exclude, Pin: o.Pin, Generators: o.Generators, Without: o.Without,
	}
}
