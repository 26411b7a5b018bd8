// Package probe lets the fuzzer see inside a run, through its context, as
// net/http/httptrace does inside a request.
package probe

import (
	"context"

	"github.com/rollcheck/rollcheck/internal/history"
)

// Probe is filled in by the run. A probed run is not replayed when it has
// findings, since the fuzzer replays only what it has shrunk.
type Probe struct {
	History history.History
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
