package image

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/registry"
)

// source is an image where it is kept.
type source struct {
	v1.Image
	// name is what it is called there. An OCI folder may give only a tag, or neither.
	name, tag string
	// remote is set if its layers are worth keeping.
	remote bool
}

// evidentPath matches what no registry would call an image.
var evidentPath = regexp.MustCompile(`^[./]|^[^:]*\.(tar|tgz|tar\.gz)$`)

// indexFile is at the top of an OCI layout.
const indexFile = "index.json"

func find(ctx context.Context, reference, dir string) (source, error) {
	path := reference
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	_, noIndex := os.Stat(filepath.Join(path, indexFile))
	info, absent := os.Stat(path)
	switch {
	case noIndex == nil:
		return fromFolder(path)
	case absent == nil && !info.IsDir():
		return fromArchive(ctx, path)
	case !evidentPath.MatchString(reference):
		return fromRegistry(ctx, reference)
	case absent == nil:
		return source{}, errors.New("this folder has no " + indexFile + ", so it is not an OCI layout")
	}
	return source{}, absent
}

func fromRegistry(ctx context.Context, reference string) (source, error) {
	found, err := registry.Get(ctx, reference)
	if err != nil {
		return source{}, err
	}
	s := source{name: reference, remote: true}
	if !found.MediaType.IsIndex() {
		s.Image, err = found.Image()
		return s, err
	}
	index, err := found.ImageIndex()
	if err != nil {
		return source{}, err
	}
	chosen, err := choose(index)
	s.Image = chosen.Image
	return s, err
}

func fromFolder(path string) (source, error) {
	index, err := layout.ImageIndexFromPath(path)
	if err != nil {
		return source{}, err
	}
	return choose(index)
}

// fromArchive reads what docker save writes, or else an OCI layout in a tar file.
func fromArchive(ctx context.Context, path string) (source, error) {
	open := func() (io.ReadCloser, error) { return openArchive(path) }
	contents, notDockers := tarball.LoadManifest(open)
	if notDockers != nil {
		return fromOCIArchive(ctx, path)
	}
	if len(contents) != 1 {
		return source{}, severalImages(len(contents))
	}
	var s source
	if len(contents[0].RepoTags) > 0 {
		s.name = contents[0].RepoTags[0]
	}
	var err error
	s.Image, err = tarball.Image(open, nil)
	return s, err
}

func fromOCIArchive(ctx context.Context, path string) (source, error) {
	digest, err := build.DigestOf(path)
	if err != nil {
		return source{}, err
	}
	folder, err := build.Keep("archives", []string{digest}, func(scratch build.Scratch) error { return unpackLayout(ctx, path, scratch.Result) })
	if err != nil {
		return source{}, fmt.Errorf("it is not a whole archive from docker save, or of an OCI layout: %w", err)
	}
	return fromFolder(folder)
}

func unpackLayout(ctx context.Context, path, folder string) error {
	archive, err := openArchive(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	files, err := newFileSystem(folder)
	if err != nil {
		return err
	}
	defer files.Close()
	if err := files.apply(ctx, archive); err != nil {
		return err
	}
	if _, err := files.Stat(indexFile); err != nil {
		return errors.New("it has no manifest.json and no " + indexFile)
	}
	return nil
}

// openArchive takes off gzip, through which people pipe docker save.
func openArchive(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	plain, err := gzip.NewReader(bufio.NewReader(file))
	if err == nil {
		return struct {
			io.Reader
			io.Closer
		}{plain, file}, nil
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func severalImages(count int) error {
	return fmt.Errorf("it holds %d images; save the operator's by itself", count)
}

// entry is an image in an index, which may lie within others.
type entry struct {
	v1.Descriptor
	index v1.ImageIndex
	// name is that of the outermost index that has one.
	name string
}

// choose returns an index's image for this machine.
func choose(index v1.ImageIndex) (s source, err error) {
	entries, err := entriesOf(index, "")
	if err != nil {
		return s, err
	}
	var fitting []entry
	var platforms []string
	for _, e := range entries {
		switch {
		case runsHere(e.Platform):
			fitting = append(fitting, e)
		case e.Platform.OS != "unknown": // That is an attestation.
			platforms = append(platforms, e.Platform.String())
		}
	}
	// Variants of one architecture are the same image, and the first is the plainest.
	isAnother := func(e entry) bool {
		return e.Digest != fitting[0].Digest && (e.Platform == nil || e.name != fitting[0].name)
	}
	switch {
	case len(fitting) == 0 && len(platforms) > 0:
		return s, wrongPlatform(strings.Join(platforms, ", "))
	case len(fitting) == 0 || slices.ContainsFunc(fitting, isAnother):
		return s, severalImages(len(fitting))
	}
	chosen := fitting[0]
	if strings.ContainsAny(chosen.name, ":/") {
		s.name = chosen.name
	} else {
		s.tag = chosen.name
	}
	s.Image, err = chosen.index.Image(chosen.Digest)
	return s, err
}

func entriesOf(index v1.ImageIndex, name string) (entries []entry, err error) {
	contents, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, d := range contents.Manifests {
		called := cmp.Or(name, d.Annotations["io.containerd.image.name"], d.Annotations["org.opencontainers.image.ref.name"])
		if d.MediaType.IsImage() {
			entries = append(entries, entry{d, index, called})
		}
		if !d.MediaType.IsIndex() {
			continue
		}
		inner, err := index.ImageIndex(d.Digest)
		if err != nil {
			return nil, err
		}
		more, err := entriesOf(inner, called)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	return entries, nil
}
