package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/generate"
)

// survey runs each release's plainest scenario, and tells the generator what they
// showed. It fails if a release does not even accept the samples.
func (p *pool) survey(ctx context.Context) ([]generate.Tried, []outcome, error) {
	drafts := p.Surveys()
	tried, outcomes, errs := make([]generate.Tried, len(drafts)), make([]outcome, len(drafts)), make([]error, len(drafts))
	var all sync.WaitGroup
	for i, d := range drafts {
		one := func() {
			d, o, err := p.try(ctx, d, false)
			if err == nil && o.Seen.Stopped > 0 && o.Seen.Stopped <= d.Install()+1 && len(o.Findings) == 0 {
				err = fmt.Errorf("nothing can be fuzzed until the samples install: %s", strings.Join(o.Doubts[:min(len(o.Doubts), 1)], ""))
			}
			tried[i], outcomes[i], errs[i] = generate.Tried{Draft: d, Seen: o.Seen}, o, err
		}
		if p.idle == nil {
			one()
		} else {
			all.Go(one)
		}
	}
	all.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, nil, err
		}
	}
	p.Learn(tried)
	return tried, outcomes, p.learnCounts(ctx)
}

// learnCounts finds out whether the samples come up with fewer replicas. Those that need three
// for a quorum, or one for each rack, would otherwise waste most runs.
func (p *pool) learnCounts(ctx context.Context) error {
	_, o, err := p.try(ctx, p.Smallest(), true)
	p.KeepsCounts = o.Verdict == engine.Inconclusive
	return err
}

// corpus decides what a search tries next, and keeps what did something new.
type corpus struct {
	*generate.Space
	*record
	behaviours sets.Set[uint32]
	// sweep has the scenarios that each fail one request, and are not left to chance.
	sweep []draft.Draft
	// fields has those that each edit one field of the samples. They come first.
	fields []draft.Draft
}

// How the runs are shared out, and how many scenarios are kept.
const (
	freshShare, variedShare, sweptShare = 9, 9, 2

	kept = 500
)

func newCorpus(space *generate.Space, r *record, newest generate.Tried) *corpus {
	c := &corpus{Space: space, record: r, behaviours: sets.New[uint32](), sweep: space.Sweep(newest), fields: space.EveryField()}
	for _, t := range r.Corpus {
		c.behaviours.Insert(t.Seen.Behaviours...)
	}
	return c
}

// planned is a scenario that is to be run.
type planned struct {
	draft.Draft
	// feature is set for one of the tour.
	feature string
	// plain is set if it does one thing only, as those of the tour and of the fields do.
	plain bool
}

// next returns the scenario for a shard's nth run.
func (c *corpus) next(n int) planned {
	stream := choice.FromSeed(rand.NewPCG(c.Seed, uint64(n*c.Shards+c.Shard)).Uint64() | 1)
	if edited := c.Edited*c.Shards + c.Shard; edited < len(c.fields) && !stream.OneIn(4) {
		c.Edited++
		return planned{Draft: c.fields[edited], plain: true}
	}
	if len(c.Crashes) > 0 && !stream.OneIn(4) {
		crash := c.Crashes[0]
		c.Crashes = c.Crashes[1:]
		return planned{Draft: crash}
	}
	return planned{Draft: c.draw(stream)}
}

// draw takes a scenario from the sweep, varies one that was kept, or writes a new one.
func (c *corpus) draw(stream *choice.Stream) draft.Draft {
	swept := c.Swept*c.Shards + c.Shard
	switch source := stream.Weighted(freshShare, variedShare, sweptShare); {
	case source == 2 && swept < len(c.sweep):
		c.Swept++
		return c.sweep[swept]
	case source > 0 && len(c.Corpus) > 0:
		// The later of two, since its behaviour took longer to find.
		return c.Vary(c.Corpus[max(stream.Pick(len(c.Corpus)), stream.Pick(len(c.Corpus)))], stream)
	}
	return c.Generate(stream)
}

// followUp plans to crash the operator in the middle of what it did in a plain run.
func (c *corpus) followUp(d draft.Draft, o outcome) {
	if o.Verdict == engine.Passed && !d.Large() {
		c.Crashes = append(c.Crashes, c.CrashesIn(generate.Tried{Draft: d, Seen: o.Seen})...)
	}
}

// consider keeps a scenario that passed and did something new, unless it is so
// large that its offspring would be slow.
func (c *corpus) consider(d draft.Draft, o outcome) {
	if o.Verdict != engine.Passed || c.behaviours.HasAll(o.Seen.Behaviours...) || d.Large() {
		return
	}
	c.behaviours.Insert(o.Seen.Behaviours...)
	c.Corpus = append(c.Corpus, generate.Tried{Draft: d, Seen: o.Seen})
	if len(c.Corpus) > kept {
		c.Corpus = slices.Delete(c.Corpus, 0, 1)
	}
}
