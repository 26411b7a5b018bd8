package search

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/generate"
)

// An input of up to shortInput bytes is a seed, and a longer one a byte for each choice.
// A mutation changes little of a long input's scenario, and all of a short one's.
const shortInput = 32

// Explorer runs the scenarios that some other fuzzer's inputs stand for.
type Explorer struct {
	pool *pool
	// dir receives the scenarios that have findings.
	dir      string
	surveys  []generate.Tried
	outcomes []outcome
}

// Lead is a finding whose scenario has yet to be shrunk.
type Lead struct{ lead }

// NewExplorer surveys the releases. That also compiles their manifests, so that no input
// has to wait for it.
func NewExplorer(ctx context.Context, o Options, dir string) (*Explorer, error) {
	subject, err := newSubject(ctx, o)
	if err != nil {
		return nil, err
	}
	e := &Explorer{pool: newPool(subject, 1, nil), dir: dir}
	e.surveys, e.outcomes, err = e.pool.survey(ctx)
	return e, err
}

// Begin fails if no edit replaces a pod, since exploring would then test nothing. It
// returns a lead if it comes across one.
func (e *Explorer) Begin(ctx context.Context) (*Lead, error) {
	for i, survey := range e.surveys {
		if l := e.leadIn(survey.Draft, e.outcomes[i]); l != nil {
			return l, nil
		}
	}
	rolled := func(o outcome) bool {
		return o.Verdict == engine.Passed && slices.Contains(o.Seen.Situations, coverage.Rollout)
	}
	if slices.ContainsFunc(e.outcomes, rolled) {
		return nil, nil
	}
	const tries = 50
	for seed := range uint64(tries) {
		d, o, err := e.pool.try(ctx, e.pool.Generate(choice.FromSeed(seed+1)), false)
		if l := e.leadIn(d, o); l != nil || err != nil || rolled(o) {
			return l, err
		}
	}
	return nil, fmt.Errorf("inconclusive: in %d scenarios no edit replaced a pod, so no rollout would be tested\n%s", tries, &e.outcomes[len(e.outcomes)-1].Result)
}

// Try runs an input's scenario, and sometimes a mutation of it. The lead is nil if there
// was no finding.
func (e *Explorer) Try(ctx context.Context, input []byte) (*Lead, error) {
	stream := choice.FromBytes(input)
	if len(input) <= shortInput {
		stream = choice.FromSeed(uint64(crc32.ChecksumIEEE(bytes.Trim(input, "\x00"))))
	}
	mutate := stream.OneIn(3)
	d, o, err := e.pool.try(ctx, e.pool.Generate(stream), false)
	if mutate && err == nil && o.Verdict == engine.Passed {
		d, o, err = e.pool.try(ctx, e.pool.Vary(generate.Tried{Draft: d, Seen: o.Seen}, stream), false)
	}
	return e.leadIn(d, o), err
}

func (e *Explorer) leadIn(d draft.Draft, o outcome) *Lead {
	if len(o.Findings) == 0 {
		return nil
	}
	return &Lead{*newLead(o.Findings[0], d, o, e.dir, nil)}
}

// Pursue saves a lead's scenario, shrinks it, and saves it again.
func (e *Explorer) Pursue(ctx context.Context, l *Lead) (Finding, error) {
	if err := l.save(); err != nil {
		return l.Finding, err
	}
	shrunk := e.pool.refine(ctx, l.lead, 2*time.Minute)
	return shrunk.Finding, shrunk.save()
}

// Leave puts a lead in a folder, for another process to pursue.
func (l *Lead) Leave(dir string) error {
	text, err := json.Marshal(l.lead)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, digest(l.lead)+".json"), text)
}

// LeftIn returns one of the leads that were left in a folder, or nil.
func LeftIn(dir string) (*Lead, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.json")) // The pattern is valid.
	if len(files) == 0 {
		return nil, nil
	}
	text, err := os.ReadFile(files[0])
	if err != nil {
		return nil, err
	}
	l := &Lead{}
	return l, kjson.Unmarshal(text, &l.lead)
}
