package sim

import (
	"context"
	"encoding/json"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/probe"
)

func init() {
	probe.Open = func(release any) probe.Release { return opened{release.(*Release)} }
	probe.Inside = func(result any) (history.History, func(string) string) {
		r := result.(*Result)
		return r.history, r.secrets.Hide
	}
}

type opened struct{ *Release }

func (r opened) Manifests(ctx context.Context, progress io.Writer) ([]*unstructured.Unstructured, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.readManifests(ctx, progress)
}

func (r opened) Samples(ctx context.Context, files manifest.Files, paths []string, progress io.Writer) ([]*unstructured.Unstructured, error) {
	return r.samples(ctx, files, paths, progress)
}

func (r opened) Program(ctx context.Context) ([]byte, error) {
	b, err := r.build(ctx, nil)
	if err != nil {
		return nil, err
	}
	p, err := r.describe()
	if err != nil {
		return nil, err
	}
	p.Image = b.Image
	return json.Marshal(p)
}
