// Package probe lets the fuzzer and the reports see inside a run. The fuzzer
// does so through its context, as net/http/httptrace does inside a request.
package probe

import (
	"context"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Probe is filled in by the run. A probed run is not replayed when it has
// findings, since the fuzzer replays only what it has shrunk.
type Probe struct {
	// Screen lets a twin be one install in place of two, if the release's first twin
	// showed that it installs the same each time. A run with findings is then
	// judged again, with both.
	Screen bool
	// Prove asks for evidence for each object, as any other run needs.
	Prove bool

	// Idle says why, if none of the checks asked for could fire, and CannotTell where
	// one could not tell.
	Idle       string
	CannotTell []string
	History    history.History
	// Hung is set if the run was abandoned, and may still be using the process.
	Hung bool
}

type key struct{}

// With returns a context whose run fills p.
func With(ctx context.Context, p *Probe) context.Context { return context.WithValue(ctx, key{}, p) }

// From returns a context's probe, or nil.
func From(ctx context.Context) *Probe {
	p, _ := ctx.Value(key{}).(*Probe)
	return p
}

// Release is what the fuzzer needs of a release. Both methods build it, if it is
// built from source.
type Release interface {
	Manifests(ctx context.Context, progress io.Writer) ([]*unstructured.Unstructured, error)
	// Program describes it as it is on disk now, as JSON.
	Program(ctx context.Context) ([]byte, error)
	Samples(ctx context.Context, files manifest.Files, paths []string, progress io.Writer) ([]*unstructured.Unstructured, error)
}

// Open takes a *sim.Release. Package sim sets it, and so need not export more.
var Open func(release any) Release

// Inside takes a *sim.Result, and is set likewise. hide takes the values of the
// run's Secrets out of a text.
var Inside func(result any) (h history.History, hide func(string) string)
