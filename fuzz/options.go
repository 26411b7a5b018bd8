package fuzz

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/search/generate"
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
	// command that is built from source, no paths mean its config/samples.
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

// subject is Options that were read and checked.
type subject struct {
	Options
	*generate.Space
	releases []string
	// id is the same for searches whose results can be added up.
	id string
	// manifests is the digest of the releases' install manifests.
	manifests string
	standIns  bool
}

func newSubject(ctx context.Context, o Options) (*subject, error) {
	s := &subject{Options: o}
	// A line for each step of each run would drown the search's own progress.
	s.Sim.Seed, s.Sim.Choices, s.Sim.Faults, s.Sim.Progress = 0, nil, false, nil
	config := generate.Config{Index: manifest.Index{}, Without: o.Without, Exclude: o.Exclude, Pin: o.Pin, Generators: o.Generators}
	for _, r := range o.Sim.Releases {
		if r == nil || r.Name == "" {
			return nil, errors.New("each of the releases must be set, and needs a Name")
		}
		manifests, err := probe.Open(r).Manifests(ctx, o.Sim.Progress)
		if err != nil {
			return nil, fmt.Errorf("release %q: %w", r.Name, err)
		}
		if r.Command != "" {
			config.Speed = runner.CommandSpeed
		}
		s.releases = append(s.releases, r.Name)
		s.manifests = digest(s.manifests, slices.DeleteFunc(slices.Clone(manifests), redact.IsSecret))
		config.Releases = append(config.Releases, generate.Release{Name: r.Name, Manifests: manifests})
	}
	var err error
	if config.Samples, err = o.readSamples(ctx, config.Index); err != nil {
		return nil, err
	}
	// The id is in files' names, and a digest of a password is enough to guess it by.
	public := slices.DeleteFunc(slices.Clone(config.Samples), redact.IsSecret)
	if !o.WithSecrets {
		config.Samples, s.standIns = redact.Samples(config.Samples)
	}
	for _, check := range o.Sim.Checks {
		config.Checks = append(config.Checks, string(check))
	}
	for _, d := range o.Sim.Declarations {
		config.Declarations = append(config.Declarations, declare.Declaration{
			Kind: d.Kind, Replicas: declare.Value(d.Replicas), MaxUnavailable: declare.Value(d.MaxUnavailable), MinAvailable: declare.Value(d.MinAvailable),
			Hold: declare.Value(d.Hold), Suspended: declare.Value(d.Suspended), RevisionLimit: declare.Value(d.RevisionLimit),
		})
	}
	if s.Space, err = generate.New(config); err != nil {
		return nil, err
	}
	s.id = digest(s.releases, public, o.Sim.Checks, o.Sim.Declarations, o.Sim.Waivers, o.Exclude, o.Pin, tree.Keys(o.Generators), o.Without)
	return s, nil
}

// readSamples takes those in a source tree from the oldest release, since every
// release is to accept them.
func (o Options) readSamples(ctx context.Context, index manifest.Index) ([]*unstructured.Unstructured, error) {
	files := manifest.Files{FS: o.FS, Index: index}
	switch releases := o.Sim.Releases; {
	case len(releases) > 0 && releases[0].Command != "":
		return probe.Open(releases[0]).Samples(ctx, files, o.Samples, o.Sim.Progress)
	case len(o.Samples) == 0:
		return nil, errors.New("there are no samples; give the path of at least one of the operator's objects")
	}
	var samples []*unstructured.Unstructured
	for _, path := range o.Samples {
		more, err := files.ReadSamples(path)
		if err != nil {
			return nil, err
		}
		samples = append(samples, more...)
	}
	return samples, nil
}

// build describes the releases' programs as they are on disk now, and identifies them
// with their manifests.
func (s *subject) build(ctx context.Context) (programs []sim.Program, id string, err error) {
	id = s.manifests
	for _, r := range s.Sim.Releases {
		var program sim.Program
		text, err := probe.Open(r).Program(ctx)
		if err == nil {
			err = json.Unmarshal(text, &program)
		}
		if err != nil {
			return nil, "", err
		}
		programs, id = append(programs, program), digest(id, program.Digest)
	}
	return programs, id, nil
}

// digest is short enough for a file's name.
func digest(values ...any) string {
	text, _ := json.Marshal(values) // They are all plain data.
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}
