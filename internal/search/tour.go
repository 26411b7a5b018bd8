package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/search/generate"
)

// A search earns its pass by its tour. Each feature that applies is run alone, and must
// be judged with all the evidence that any other run needs. Random scenarios come on top.

// progress is how far one feature of the tour has got.
type progress struct {
	// Tries counts its runs, and Rejected those in which the cluster refused a step.
	Tries    int  `json:"tries"`
	Rejected int  `json:"rejected,omitempty"`
	Judged   bool `json:"judged,omitempty"`
	// GivenUp is set once it has no scenario left to try.
	GivenUp bool `json:"givenUp,omitempty"`
	// Doubt is why its last run was inconclusive.
	Doubt string `json:"doubt,omitempty"`
}

// Coverage says what became of a feature in a search.
type Coverage string

// What can become of one.
const (
	Judged Coverage = "judged"
	// Rejected means that the API refused it each time, as it does an edit of a field
	// that cannot change. Such a feature does not apply.
	Rejected  Coverage = "rejected"
	NotJudged Coverage = "not judged"
)

func (p progress) coverage() Coverage {
	switch {
	case p.Judged:
		return Judged
	case p.GivenUp && p.Rejected == p.Tries:
		return Rejected
	}
	return NotJudged
}

// tour hands out the scenarios of the features that are still to be judged.
type tour struct {
	stops []generate.Stop
	// progress is the record's.
	progress map[string]progress
	underWay sets.Set[string]
}

// newTour starts each shard at another feature, so that a few runs each add up.
func newTour(stops []generate.Stop, r *record) *tour {
	quick := len(slices.DeleteFunc(slices.Clone(stops), func(s generate.Stop) bool { return s.Slow }))
	first := quick * r.Shard / r.Shards
	t := &tour{slices.Concat(stops[first:quick], stops[:first], stops[quick:]), map[string]progress{}, sets.New[string]()}
	for _, stop := range stops {
		t.progress[stop.Feature] = r.Features[stop.Feature]
	}
	r.Features = t.progress
	return t
}

// due returns the stops that are neither over nor being run.
func (t *tour) due() []generate.Stop {
	return slices.DeleteFunc(slices.Clone(t.stops), func(s generate.Stop) bool {
		p := t.progress[s.Feature]
		return p.Judged || p.Tries >= len(s.Drafts) || t.underWay.Has(s.Feature)
	})
}

// next takes a stop that is due, one that has had the fewest tries.
func (t *tour) next() planned {
	stop := slices.MinFunc(t.due(), func(a, b generate.Stop) int { return t.progress[a.Feature].Tries - t.progress[b.Feature].Tries })
	t.underWay.Insert(stop.Feature)
	return planned{Draft: stop.Drafts[t.progress[stop.Feature].Tries], feature: stop.Feature, plain: !stop.Slow}
}

// note counts a run. rejected says that a step of it had to be left out.
func (t *tour) note(feature string, o outcome, rejected bool) {
	t.underWay.Delete(feature)
	p := t.progress[feature]
	p.Tries++
	switch {
	case rejected:
		p.Rejected++
	case o.Verdict == engine.Inconclusive:
		p.Doubt = firstLine(o.Doubts[0])
	default:
		p.Judged = true
	}
	stop := t.stops[slices.IndexFunc(t.stops, func(s generate.Stop) bool { return s.Feature == feature })]
	p.GivenUp = !p.Judged && p.Tries == len(stop.Drafts)
	t.progress[feature] = p
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// addUpTours returns each feature's furthest progress in any shard.
func addUpTours(records []*record) map[string]progress {
	rank := func(p progress) int { return slices.Index([]Coverage{NotJudged, Rejected, Judged}, p.coverage()) }
	all := map[string]progress{}
	for _, r := range records {
		for feature, p := range r.Features {
			best, known := all[feature]
			if !known || cmp.Or(rank(p)-rank(best), p.Tries-best.Tries) > 0 {
				all[feature] = p
			}
		}
	}
	return all
}

// doubtsOfTour names the features that were not judged, and says what to do about them.
func doubtsOfTour(all map[string]progress) (doubts []string) {
	if len(all) == 0 {
		return []string{"the record does not say which features were judged; run the search again"}
	}
	var waiting, failed []string
	for _, feature := range tree.Keys(all) {
		switch p := all[feature]; {
		case p.coverage() != NotJudged:
		case p.GivenUp:
			failed = append(failed, feature)
		default:
			waiting = append(waiting, feature)
		}
	}
	if len(failed) > 0 {
		doubts = append(doubts, fmt.Sprintf("every run of %s was inconclusive, such as: %s; mend that, or leave them out with --without",
			strings.Join(failed, ", "), all[failed[0]].Doubt))
	}
	if len(waiting) > 0 {
		doubts = append(doubts, fmt.Sprintf("the search ended before it had judged %s; give it more runs or time, or no limit", strings.Join(waiting, ", ")))
	}
	return doubts
}
