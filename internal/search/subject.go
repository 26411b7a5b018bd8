package search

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
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/search/generate"
)

// Options say what is searched. fuzz.Options describes each.
type Options struct {
	Engine      engine.Options
	Samples     []string
	FS          fs.FS
	WithSecrets bool

	Exclude    []string
	Pin        map[string]any
	Generators map[string]func(*rand.Rand) any
	Without    []string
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
	if err := o.Engine.Validate(); err != nil {
		return nil, err
	}
	if o.Engine.Cluster != nil {
		return nil, errors.New("a search runs in the simulator; leave Cluster out, and run the scenarios that it saves on the real one")
	}
	s := &subject{Options: o}
	// Each scenario states its own schedule and faults.
	s.Engine.Seed, s.Engine.Choices, s.Engine.Faults = 0, nil, false
	// A line for each step of each run would drown the search's own progress.
	s.Engine.Progress = nil
	config := generate.Config{
		Index: manifest.Index{}, Checks: o.Engine.Checks, Declarations: o.Engine.Declarations,
		Without: o.Without, Exclude: o.Exclude, Pin: o.Pin, Generators: o.Generators,
	}
	for _, r := range o.Engine.Releases {
		manifests, err := r.Manifests(ctx, o.Engine.Progress)
		if err != nil {
			return nil, err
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
	if s.Space, err = generate.New(config); err != nil {
		return nil, err
	}
	if err := o.Engine.Build(ctx); err != nil {
		return nil, err
	}
	s.id = digest(s.releases, public, o.Engine.Checks, promises(o.Engine.Declarations), o.Engine.Waivers, o.Exclude, o.Pin, tree.Keys(o.Generators), o.Without)
	return s, nil
}

// promise is a declaration as it goes into a subject's id. That id is in the names of
// saved records, so it must not change with how declarations are written.
type promise struct {
	Kind, GroupLabel                                                       string
	Atomic                                                                 bool
	Replicas, MaxUnavailable, MinAvailable, Hold, Suspended, RevisionLimit declare.Value
	RestartsOnConfig                                                       bool
	RestartLast                                                            string `json:",omitempty"`
}

func promises(declarations []declare.Declaration) (all []promise) {
	for _, d := range declarations {
		all = append(all, promise(d))
	}
	return all
}

// readSamples takes those in a source tree from the oldest release, since every
// release is to accept them.
func (o Options) readSamples(ctx context.Context, index manifest.Index) ([]*unstructured.Unstructured, error) {
	files := manifest.Files{FS: o.FS, Index: index}
	releases := o.Engine.Releases
	switch {
	case len(releases) > 0 && releases[0].Command != "":
		return releases[0].Samples(ctx, files, o.Samples, o.Engine.Progress)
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
func (s *subject) build(ctx context.Context) (programs []engine.Program, id string, err error) {
	id = s.manifests
	for _, r := range s.Engine.Releases {
		program, err := r.Program(ctx)
		if err != nil {
			return nil, "", err
		}
		programs, id = append(programs, program), digest(id, program.Digest)
	}
	if len(s.Engine.Pods) > 0 {
		id = digest(id, s.Engine.Pods)
	}
	return programs, id, nil
}

// digest is short enough for a file's name.
func digest(values ...any) string {
	text, _ := json.Marshal(values) // They are all plain data.
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}
