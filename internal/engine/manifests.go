package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/discover"
)

// inTree starts a path that is within a release's source.
const inTree = "//"

// Manifests returns the release's install manifests. It builds nothing.
func (r *Release) Manifests(ctx context.Context, progress io.Writer) ([]*unstructured.Unstructured, error) {
	if err := r.locked(func() error { return r.readManifests(ctx, progress) }); err != nil {
		return nil, err
	}
	return r.manifests, nil
}

func (r *Release) readManifests(ctx context.Context, progress io.Writer) error {
	if r.manifests != nil {
		return nil
	}
	reader := &installReader{release: r, ctx: ctx, progress: progress, read: map[string]manifest.Rendered{}}
	// A mistake in a path should not have to wait for a download.
	for _, path := range r.Install {
		if !strings.HasPrefix(path, inTree) {
			if _, err := reader.at(path); err != nil {
				return err
			}
		}
	}
	if err := r.locate(ctx); err != nil {
		return err
	}
	paths, err := reader.paths()
	if err != nil {
		return err
	}
	var all manifest.Rendered
	for _, path := range paths {
		more, err := reader.at(path)
		if err != nil {
			return err
		}
		all.Definitions = append(all.Definitions, more.Definitions...)
		all.Objects = append(all.Objects, more.Objects...)
	}
	if slices.ContainsFunc(paths, reader.isChart) {
		all.Definitions = r.definitionsAfterUpgrade(all)
	} else if r.Helm.HasValues() {
		return errors.New("it has Helm values, but no chart to give them to; name one with --install")
	}
	r.installPaths = paths
	r.manifests = slices.Concat(all.Definitions, all.Objects)
	return nil
}

// installReader reads each path of one release once, since a search reads those that it finds.
type installReader struct {
	release  *Release
	ctx      context.Context
	progress io.Writer
	read     map[string]manifest.Rendered
}

// paths returns those that the release names, or else those that its source is found to have.
func (i *installReader) paths() ([]string, error) {
	r := i.release
	if len(r.Install) > 0 || r.tree() == "" {
		return r.Install, nil
	}
	repository := r.repository()
	if r.previous != nil {
		if _, err := r.previous.Manifests(i.ctx, i.progress); err != nil {
			return nil, err
		}
		if earlier := r.previous.installPaths; len(earlier) > 0 {
			repository.Earlier = strings.TrimPrefix(earlier[0], inTree)
		}
	}
	repository.Install = func(path string) ([]*unstructured.Unstructured, error) {
		inside, err := filepath.Rel(r.tree(), path)
		if err != nil {
			return nil, err
		}
		found, err := i.at(inTree + inside)
		return slices.Concat(found.Definitions, found.Objects), err
	}
	found, err := repository.Manifests()
	if err != nil {
		return nil, r.command.Explain(err)
	}
	return r.announce(i.progress, "manifests", found, discover.UsualManifests), nil
}

func (i *installReader) at(path string) (found manifest.Rendered, err error) {
	if found, known := i.read[path]; known {
		return found, nil
	}
	files, name := manifest.Files{FS: i.release.FS}, path
	if strings.HasPrefix(path, inTree) {
		files = manifest.Files{}
		if name, err = i.release.inSource(path, "--install"); err != nil {
			return found, err
		}
	}
	if strings.Contains(path, "://") && !strings.HasPrefix(path, manifest.OCIScheme) {
		return found, fmt.Errorf("only %s charts are fetched; save %s with curl or helm pull, and give the file", manifest.OCIScheme, path)
	}
	if files.IsChart(name) {
		found, err = i.release.render(i.ctx, name, i.progress)
	} else {
		found.Objects, err = files.Read(name)
	}
	if err == nil {
		i.read[path] = found
	}
	return found, err
}

func (i *installReader) isChart(path string) bool {
	if inside, found := strings.CutPrefix(path, inTree); found {
		path = filepath.Join(i.release.tree(), inside)
	}
	return manifest.Files{}.IsChart(path)
}

func (r *Release) tree() string {
	if r.command == nil {
		return ""
	}
	return r.command.Tree
}

func (r *Release) repository() discover.Repository {
	return discover.Repository{Root: r.command.Repository, Module: r.command.Tree}
}

// inSource returns where a path in the release's source is on disk. flag is how to give another.
func (r *Release) inSource(path, flag string) (string, error) {
	inside := strings.TrimPrefix(path, inTree)
	if r.tree() == "" {
		return "", fmt.Errorf("it is not built from source, so it has no %s; give %s a path that does not start with %s", inside, flag, inTree)
	}
	onDisk := filepath.Join(r.tree(), inside)
	if _, err := os.Stat(onDisk); err != nil {
		return "", r.command.Explain(fmt.Errorf("its source has no %s; give %s another path", inside, flag))
	}
	return onDisk, nil
}

// announce returns what a search found as paths that a user could give, and tells of any surprise.
func (r *Release) announce(progress io.Writer, what string, found []string, usual string) (paths []string) {
	for _, path := range found {
		paths = append(paths, inTree+path)
	}
	if !slices.Equal(found, []string{usual}) {
		fmt.Fprintf(orDiscard(progress), "found the %s of %s: %s\n", what, r.Name, strings.Join(paths, ", "))
	}
	return paths
}
