package image

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"github.com/rollcheck/rollcheck/internal/operator/build"
)

// unpack lays the image's layers over each other in a new folder. digests are those that
// its configuration gives their contents.
func (s source) unpack(ctx context.Context, folder string, digests []v1.Hash) error {
	layers, err := s.Layers()
	if err != nil {
		return err
	}
	if len(layers) != len(digests) {
		return fmt.Errorf("it has %d layers, and its configuration lists %d", len(layers), len(digests))
	}
	files, err := newFileSystem(folder)
	if err != nil {
		return err
	}
	defer files.Close()
	for i, layer := range layers {
		if s.remote {
			layer, err = keep(layer)
		}
		if err == nil {
			err = applyLayer(ctx, files, layer, digests[i])
		}
		if err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return nil
}

func applyLayer(ctx context.Context, files *fileSystem, layer v1.Layer, digest v1.Hash) error {
	archive, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer archive.Close()
	sum := sha256.New()
	if err := files.apply(ctx, io.TeeReader(archive, sum)); err != nil {
		return err
	}
	// The digest covers the zeros after an archive's last file too.
	const mostPadding = 1 << 20
	if _, err := io.Copy(sum, io.LimitReader(archive, mostPadding)); err != nil {
		return err
	}
	if digest.Algorithm == "sha256" && hex.EncodeToString(sum.Sum(nil)) != digest.Hex {
		return errors.New("it is damaged: its contents do not have the digest that the image gives")
	}
	return nil
}

// keep downloads a layer, unless another image has brought it. Two releases mostly share all
// but their last.
func keep(layer v1.Layer) (v1.Layer, error) {
	digest, err := layer.Digest()
	if err != nil {
		return nil, err
	}
	path, err := build.Keep("layers", []string{digest.String()}, func(scratch build.Scratch) error { return download(layer, scratch.Result) })
	if err != nil {
		return nil, err
	}
	return partial.CompressedToLayer(keptLayer{layer, path})
}

// download leaves it to the registry's client to check the size and the digest.
func download(layer v1.Layer, path string) error {
	size, err := layer.Size()
	if err != nil {
		return err
	}
	if size > maxBytes {
		return errTooLarge
	}
	blob, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer blob.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, blob)
	return errors.Join(err, file.Close())
}

type keptLayer struct {
	partial.CompressedLayer
	path string
}

func (l keptLayer) Compressed() (io.ReadCloser, error) { return os.Open(l.path) }
