package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// A snapshot has stand-ins for the values of Secrets. An operator that puts a hash of a value
// in its pods, or that makes one Secret from another, then finds its pods out of date and
// restarts them. The real cluster would see no such restart, so it is no finding.

const realValuesRemedy = "give --state context:NAME, which keeps the real values in memory, or take the snapshot with --with-secrets"

// discountStandIns takes out of a result the restarts that stand-ins explain. Only the first
// release meets pods that were made from the real values.
func (p *plan) discountStandIns(ctx context.Context, r *Result) error {
	stored := p.story.State
	if stored == nil || !stored.StandIns || len(r.Findings) == 0 {
		return nil
	}
	swayed, err := p.swayedFields(ctx, r)
	if err != nil {
		return err
	}
	explained := func(f finding.Finding) bool {
		independent := func(c finding.Change) bool { return !showsSecret(c) && !swayed.Has(fieldOf(f, c)) }
		return restartsStoredPod(f) && len(f.Diff) > 0 && !slices.ContainsFunc(f.Diff, independent)
	}
	var kept []finding.Finding
	discounted := map[string]sets.Set[string]{}
	for _, whole := range r.Findings {
		var rest []finding.Finding
		for _, f := range whole.Split() {
			if explained(f) {
				discounted[objectOf(f)] = discounted[objectOf(f)].Union(sets.New(f.Pods...))
			} else {
				rest = append(rest, f)
			}
		}
		if len(rest) == len(whole.Split()) {
			kept = append(kept, whole)
		} else if len(rest) > 0 {
			kept = append(kept, finding.Join(rest))
		}
	}
	r.Findings = kept
	if slices.ContainsFunc(kept, func(f finding.Finding) bool { return len(f.Diff) == 0 }) {
		r.Notes = append(r.Notes, stored.File+" has stand-ins for the values of Secrets; if the operator cannot work with those, "+realValuesRemedy)
	}
	if len(discounted) > 0 {
		r.leaveUntested(discounted, stored.File)
	}
	r.decide()
	return nil
}

func restartsStoredPod(f finding.Finding) bool { return isRestart(f) && f.From == "" }

func showsSecret(c finding.Change) bool {
	return slices.ContainsFunc([]*string{c.Old, c.New}, func(value *string) bool { return value != nil && strings.Contains(*value, redact.Mark) })
}

// podField is a field of the pods under one top-level object.
type podField struct{ object, path string }

func fieldOf(f finding.Finding, c finding.Change) podField { return podField{objectOf(f), c.Path} }

// swayedFields returns the fields of restarted pods that depend on the stand-ins: those that
// get other values in a run with other stand-ins.
func (p *plan) swayedFields(ctx context.Context, r *Result) (sets.Set[podField], error) {
	swayed, values := sets.New[podField](), newValues(r)
	if len(values) == 0 {
		return swayed, nil
	}
	other, story := *p, *p.story
	var err error
	if story.State, err = story.State.Concealed(); err != nil {
		return nil, err
	}
	other.story, other.Log = &story, nil
	p.tell("starting over with other stand-ins for the Secrets, to see whether the restarts depend on them")
	again, err := other.perform(ctx)
	if err != nil {
		return nil, err
	}
	for field, others := range newValues(again) {
		if values[field] != nil && !values[field].HasAny(others.UnsortedList()...) {
			swayed.Insert(field)
		}
	}
	return swayed, nil
}

// newValues returns what each field became, in the stored pods that were restarted.
func newValues(r *Result) map[podField]sets.Set[string] {
	values := map[podField]sets.Set[string]{}
	for _, whole := range r.Findings {
		for _, f := range whole.Split() {
			for _, c := range f.Diff {
				if restartsStoredPod(f) && c.New != nil && !showsSecret(c) {
					values[fieldOf(f, c)] = values[fieldOf(f, c)].Union(sets.New(*c.New))
				}
			}
		}
	}
	return values
}

// leaveUntested takes pods out of the first release's count. If another release follows,
// it meets pods that were made from the stand-ins, and that switch is a fair test.
func (r *Result) leaveUntested(pods map[string]sets.Set[string], file string) {
	why := "its pods depend on the values of Secrets, for which " + file + " has stand-ins"
	first := &r.Switches[0]
	for i, t := range first.Objects {
		if restarted := pods[t.Object]; restarted != nil {
			first.Objects[i].Restarted = max(t.Restarted-len(restarted), 0)
			first.Objects[i].NotTested = true
			// The first switch's objects are also the first to have evidence.
			e := &r.Evidence[i]
			e.Proof, e.NotTested, e.Remedy = "", cmp.Or(e.NotTested, why), cmp.Or(e.Remedy, realValuesRemedy)
		}
	}
	objects := strings.Join(printable.First(sets.List(sets.KeySet(pods)), objectsShown, strings.Clone), ", ")
	text := r.shown(fmt.Sprintf("%s was not tested under %s: %s\n  to test it: %s", objects, first.To, why, realValuesRemedy))
	if len(r.Switches) > 1 {
		r.Notes = append(r.Notes, text)
	} else {
		r.Doubts = append(r.Doubts, text)
	}
}
