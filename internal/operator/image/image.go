// Package image gets a container image's files and settings, with no container engine. Only
// the rollcheck command links it.
package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/rollcheck/rollcheck/internal/operator/build"
)

// Pull is a build.Puller. An image is unpacked once, and kept by its digest.
func Pull(ctx context.Context, reference, dir string, progress io.Writer) (*build.Image, error) {
	pulled, err := pull(ctx, reference, dir, progress)
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", reference, err)
	}
	return pulled, nil
}

func pull(ctx context.Context, reference, dir string, progress io.Writer) (*build.Image, error) {
	found, err := find(ctx, reference, dir)
	if err != nil {
		return nil, err
	}
	config, err := found.ConfigFile()
	if err != nil {
		return nil, err
	}
	if len(config.RootFS.DiffIDs) == 0 {
		return nil, errors.New("it is not a container image; if it is a chart, give it to --install as oci://" + reference)
	}
	if platform := config.Platform(); !runsHere(platform) {
		return nil, wrongPlatform(platform.String())
	}
	// The configuration has the digests of the layers, so its own stands for the whole image.
	id, err := found.ConfigName()
	if err != nil {
		return nil, err
	}
	root, err := build.Keep("images", []string{id.String()}, func(scratch build.Scratch) error {
		fmt.Fprintf(progress, "unpacking %s\n", reference)
		return found.unpack(ctx, scratch.Result, config.RootFS.DiffIDs)
	})
	if err != nil {
		return nil, err
	}
	settings := config.Config
	return &build.Image{
		Name: found.name, Tag: found.tag, Published: found.remote, ID: id.Hex, Root: root,
		Entrypoint: settings.Entrypoint, Cmd: settings.Cmd, Env: settings.Env, WorkingDir: settings.WorkingDir,
	}, nil
}

// here is the only platform whose programs this machine is sure to run.
var here = v1.Platform{OS: "linux", Architecture: runtime.GOARCH}

// runsHere gives an image that names no platform its chance.
func runsHere(platform *v1.Platform) bool {
	return platform == nil || platform.Satisfies(here)
}

func wrongPlatform(platforms string) error {
	return fmt.Errorf("it is for %s, and this machine runs %s; use a machine of its architecture, or an image for this one", platforms, here)
}
