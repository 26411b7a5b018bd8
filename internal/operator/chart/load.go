package chart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/registry"
)

func load(ctx context.Context, name string) (*chart.Chart, error) {
	if reference, remote := strings.CutPrefix(name, manifest.OCIScheme); remote {
		return pull(ctx, reference)
	}
	if _, err := os.Stat(name); err != nil {
		return nil, err
	}
	if filepath.Base(name) == chartutil.ChartfileName {
		name = filepath.Dir(name)
	}
	return loader.Load(name)
}

// The media types of the layer that is a chart's archive. Early versions of Helm gave the second.
const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
)

func pull(ctx context.Context, reference string) (*chart.Chart, error) {
	// With the newest for both releases, the chart's own changes would go untested.
	if !strings.Contains(path.Base(reference), ":") {
		return nil, fmt.Errorf("give its version, as in %s%s:1.2.3", manifest.OCIScheme, reference)
	}
	// A tag cannot have the plus sign that a version can.
	found, err := registry.Get(ctx, strings.ReplaceAll(reference, "+", "_"))
	if err != nil {
		return nil, err
	}
	artifact, err := found.Image()
	if err != nil {
		return nil, err
	}
	contents, err := artifact.Manifest()
	if err != nil {
		return nil, err
	}
	for _, part := range contents.Layers {
		if part.MediaType != chartLayer && part.MediaType != legacyChartLayer {
			continue
		}
		layer, err := artifact.LayerByDigest(part.Digest)
		if err != nil {
			return nil, err
		}
		return loadLayer(layer)
	}
	return nil, errors.New("it is not a Helm chart; if it is the operator's image, name that as image:REF")
}

// loadLayer reads it to its end first, where its digest is checked.
func loadLayer(layer v1.Layer) (*chart.Chart, error) {
	archive, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	data, err := io.ReadAll(io.LimitReader(archive, loader.MaxDecompressedChartSize))
	if err != nil {
		return nil, err
	}
	return loader.LoadArchive(bytes.NewReader(data))
}
