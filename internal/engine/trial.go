package engine

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// Reading a sample does not tell whether the operator will wait for an answer from its pods.
// One such sample makes a whole upgrade inconclusive, so samples that rollcheck chose are run
// once before they are written down.

// Trial is what came of running a release on its samples. It is empty if they stay as they are.
type Trial struct {
	// Kept has the paths that can be tested as they are, and those that hold what they need.
	Kept    []string
	LeftOut []LeftOut
}

// LeftOut is a file of samples, and one of its objects that was not tested.
type LeftOut struct {
	Path string
	Evidence
}

// sampleFile is a path, and the objects that are read from it.
type sampleFile struct {
	path    string
	objects []*unstructured.Unstructured
}

// TrySamples runs the release on samples in its source, and leaves out the files that it cannot
// test. It leaves out none if that would leave nothing tested, and so builds nothing unless
// two files have objects of the release's own kinds.
func (r *Release) TrySamples(ctx context.Context, paths []string, progress io.Writer) (Trial, error) {
	files, err := r.sampleFiles(ctx, paths)
	if err != nil {
		return Trial{}, err
	}
	custom := slices.DeleteFunc(slices.Clone(files), func(file sampleFile) bool { return !slices.ContainsFunc(file.objects, r.defines) })
	if len(custom) < 2 {
		return Trial{}, nil
	}
	evidence, err := r.evidenceFor(ctx, paths, progress)
	if err != nil {
		return Trial{}, err
	}
	var trial Trial
	anyTested := false
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(evidence), func(e Evidence) bool { return !file.has(e.Object) })
		if i := slices.IndexFunc(own, func(e Evidence) bool { return e.NotTested != "" }); i >= 0 {
			trial.LeftOut = append(trial.LeftOut, LeftOut{file.path, own[i]})
			continue
		}
		trial.Kept = append(trial.Kept, file.path)
		anyTested = anyTested || len(own) > 0
	}
	if !anyTested || len(trial.LeftOut) == 0 {
		return Trial{}, nil
	}
	return trial, nil
}

// evidenceFor installs the samples and restarts the release, as an upgrade from it begins.
func (r *Release) evidenceFor(ctx context.Context, paths []string, progress io.Writer) (evidence []Evidence, err error) {
	o := Options{Releases: []*Release{r}, Progress: progress}
	// What a timer does later is for the upgrade to find.
	scenarios, err := Upgrade{Samples: paths, Watch: time.Minute}.Scenarios(ctx, o)
	if err != nil {
		return nil, err
	}
	for _, s := range scenarios {
		result, err := Run(ctx, s, o)
		if err != nil {
			return nil, err
		}
		evidence = append(evidence, result.Evidence...)
	}
	return evidence, nil
}

// defines tells whether one of the release's CRDs is for an object.
func (r *Release) defines(o *unstructured.Unstructured) bool {
	return slices.ContainsFunc(r.kinds, func(k declarable) bool { return k.kind == o.GroupVersionKind() })
}

// has tells whether one of the file's objects is called so in a result.
func (f sampleFile) has(object string) bool {
	return slices.ContainsFunc(f.objects, func(o *unstructured.Unstructured) bool {
		namespaced, clusterWide := kube.KeyOf(o), kube.KeyOf(o)
		namespaced.Namespace = cmp.Or(namespaced.Namespace, metav1.NamespaceDefault)
		clusterWide.Namespace = ""
		return object == namespaced.String() || object == clusterWide.String()
	})
}

// sampleFiles reads each path, and takes each folder apart where it can.
func (r *Release) sampleFiles(ctx context.Context, paths []string) (files []sampleFile, err error) {
	for _, name := range paths {
		whole, err := r.sampleFile(ctx, name)
		if err != nil {
			return nil, err
		}
		files = append(files, r.partsOf(ctx, whole)...)
	}
	return files, nil
}

func (r *Release) sampleFile(ctx context.Context, name string) (sampleFile, error) {
	objects, err := r.Samples(ctx, manifest.Files{Index: manifest.Index{}}, []string{name}, io.Discard)
	return sampleFile{name, objects}, err
}

// partsOf returns the files that have a folder's objects. If a kustomization changes any of
// those, the folder stays whole.
func (r *Release) partsOf(ctx context.Context, whole sampleFile) []sampleFile {
	folder, err := r.inSource(whole.path, "-f")
	if err != nil {
		return []sampleFile{whole}
	}
	var parts []sampleFile
	covered := 0
	// What cannot be read is no part, and a plain file has none.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !manifest.IsData(name) || manifest.IsKustomization(path.Base(name)) {
			return err
		}
		if part, err := r.sampleFile(ctx, whole.path+"/"+name); err == nil && whole.includes(part) {
			parts = append(parts, part)
			covered += len(part.objects)
		}
		return nil
	})
	if covered != len(whole.objects) {
		return []sampleFile{whole}
	}
	return parts
}

func (f sampleFile) includes(part sampleFile) bool {
	for _, o := range part.objects {
		if !slices.ContainsFunc(f.objects, func(own *unstructured.Unstructured) bool { return equality.Semantic.DeepEqual(own, o) }) {
			return false
		}
	}
	return true
}
