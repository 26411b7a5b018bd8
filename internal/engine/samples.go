package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/discover"
	"github.com/rollcheck/rollcheck/internal/run/runner"
)

// Samples reads objects from paths, which may be in the release's source. With no paths, it
// searches that source. It builds nothing.
func (r *Release) Samples(ctx context.Context, files manifest.Files, paths []string, progress io.Writer) (samples []*unstructured.Unstructured, err error) {
	err = r.locked(func() (err error) {
		if len(paths) == 0 {
			if paths, err = r.findSamples(ctx, progress); err != nil {
				return err
			}
		}
		for _, path := range paths {
			more, err := r.readSamples(ctx, files, path)
			if err != nil {
				return err
			}
			samples = append(samples, more...)
		}
		if err := r.checkSamples(ctx, samples, files.Index, progress); err != nil {
			return err
		}
		return r.placeSamples(ctx, samples, progress)
	})
	return samples, err
}

func (r *Release) findSamples(ctx context.Context, progress io.Writer) ([]string, error) {
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	if r.tree() == "" {
		return nil, errors.New("it is not built from source, so it brings no samples; name some of the operator's objects with -f")
	}
	if err := r.readManifests(ctx, progress); err != nil {
		return nil, err
	}
	found, err := r.repository().Samples(r.manifests)
	if err != nil {
		return nil, r.command.Explain(err)
	}
	if len(found.Lacking) > 0 {
		r.note("no sample was found for %s, which may have pods too; name the samples with -f", strings.Join(found.Lacking, ", "))
	}
	return r.announce(progress, "samples", found.Paths, discover.UsualSamples), nil
}

func (r *Release) readSamples(ctx context.Context, files manifest.Files, path string) ([]*unstructured.Unstructured, error) {
	if !strings.HasPrefix(path, inTree) {
		return files.ReadSamples(path)
	}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	onDisk, err := r.inSource(path, "-f")
	if err != nil {
		return nil, err
	}
	return manifest.Files{Index: files.Index}.ReadSamples(onDisk)
}

// checkSamples finds what the cluster is sure to refuse, if a build would otherwise come first.
func (r *Release) checkSamples(ctx context.Context, samples []*unstructured.Unstructured, index manifest.Index, progress io.Writer) error {
	if err := r.locate(ctx); err != nil || !r.unbuilt() {
		return err
	}
	if err := r.readManifests(ctx, progress); err != nil {
		return err
	}
	known := kindsIn(slices.Concat(r.manifests, samples))
	for _, o := range samples {
		if err := checkSample(o, known, index); err != nil {
			return err
		}
	}
	return nil
}

// placeSamples puts those that name no namespace where a command watches. Many an operator
// watches only the namespace that it is installed in.
func (r *Release) placeSamples(ctx context.Context, samples []*unstructured.Unstructured, progress io.Writer) error {
	if r.command == nil {
		return nil
	}
	if err := r.readManifests(ctx, progress); err != nil {
		return err
	}
	program, err := command.NewProgram(*r.command, r.manifests, r.Deployment)
	if err != nil {
		return err
	}
	namespace, err := runner.SampleNamespace(r.manifests, program)
	if err != nil || namespace == metav1.NamespaceDefault {
		return err
	}
	r.note("it does not watch the namespace default, so samples that name no namespace are in %s", namespace)
	for _, o := range samples {
		// A cluster drops the namespace of an object whose kind has none.
		o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
	}
	return nil
}

// checkSample passes a kind that the manifests lack, since the operator may define it.
func checkSample(o *unstructured.Unstructured, known []declarable, index manifest.Index) error {
	kind := o.GroupVersionKind()
	var versions []string
	for _, k := range known {
		if k.kind == kind {
			return index.UnknownField(o, k.schema)
		}
		if k.kind.GroupKind() == kind.GroupKind() {
			versions = append(versions, k.kind.Version)
		}
	}
	if len(versions) > 0 {
		return fmt.Errorf("%s %s: %w", kind.Kind, o.GetName(), strict.Unknown("version", kind.Version, versions))
	}
	return nil
}
