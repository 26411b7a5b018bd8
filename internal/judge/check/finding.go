package check

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Finding is something that went wrong.
type Finding struct {
	Check, Summary string
	// At is the moment at which it showed.
	At int
	// Step is the latest step before the write, or else before At.
	Step history.Step
	// From and To are the releases of the latest switch before it.
	From, To string
	Objects  []kube.Key
	Pods     []string
	// Write is the write to blame, if there is one.
	Write *history.Event
	// Changed is what that write changed, and CarriedOut is the write by which a
	// built-in controller then disrupted the first pod.
	Changed    []fieldpath.Change
	CarriedOut *history.Event
	// Diff has the fields that explain it, and Along those that only came with them.
	Diff, Along []fieldpath.Change
	// Moved is what changed in other objects, where that may explain it.
	Moved []Movement
	Notes []string
	// Reason is the waiver's, for a waived finding.
	Reason string

	// Late is set for a restart that would be right had it come before the last rest. On
	// the wall clock, that rest may have been declared too soon.
	Late bool
	// Rejected is set if the finding is the cluster's own answer, which no wait would change.
	Rejected bool

	// cause is equal for findings of one check that are to be reported as one.
	cause string
	// certain is set if the finding stands without any twin.
	certain bool
	// pod is the one that was disrupted, for spurious-rollout.
	pod *timeline.Life
}

// Movement is a change in a stored object.
type Movement struct {
	Object kube.Key
	// Against is the object that it is compared with, if that is not itself.
	Against kube.Key
	Diff    []fieldpath.Change
}

// finding starts a finding that showed at one moment and is blamed on another,
// which may be a write.
func (j *judge) finding(at, blamed int, root kube.Key, summary string) Finding {
	f := Finding{At: at, Summary: summary}
	if root.Kind != "" {
		f.Objects = []kube.Key{root}
	}
	switch e := j.History[blamed]; e.Fact.(type) {
	case history.Write, history.Refusal:
		f.Write = &e
	}
	f.Step = j.StepAt(blamed)
	leg := j.legAt(at)
	f.From, f.To = leg.Previous, leg.Release
	return f
}

// sort sets aside the expected, the waived and the old release's habits, and merges
// the findings that have one cause.
func (j *judge) sort(found []Finding) (r Report) {
	unmet, expected := j.expectations(found)
	used := sets.New[declare.Waiver]()
	var open []Finding
	for i := range found {
		j.refine(&found[i])
		f := found[i]
		if expected(f) {
			r.Expected = merge(r.Expected, f)
			continue
		}
		waivers := f.waiversIn(j.Waivers)
		used.Insert(waivers...)
		if len(waivers) == 0 {
			open = append(open, f)
			continue
		}
		f.Reason = reasonsOf(waivers)
		if f.Reason != "" {
			r.Waived = merge(r.Waived, f)
			j.restarts = append(j.restarts, f)
		}
	}
	open, j.habits = j.separateHabits(open, found)
	j.restarts = append(j.restarts, open...)
	for _, f := range j.habits {
		r.Habits = merge(r.Habits, f)
	}
	for _, f := range open {
		r.Findings = merge(r.Findings, f)
	}
	// The first finding is often the cause of the others.
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.At, b.At) })
	r.Findings = append(r.Findings, unmet...)
	r.UnusedWaivers = slices.DeleteFunc(slices.Clone(j.Waivers), func(w declare.Waiver) bool { return w.Implied || used.Has(w) })
	return r
}

// expectations returns those of the scenario's that did not hold, and a test of whether
// it expects a finding.
func (j *judge) expectations(found []Finding) (unmet []Finding, expected func(Finding) bool) {
	expectedBy := map[string]int{}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Unmet:
			unmet = append(unmet, j.unmet(at, fact.Text))
		case history.ExpectedFinding:
			expectedBy[fact.Check] = at
			if !slices.ContainsFunc(found, func(f Finding) bool { return f.Check == fact.Check && f.At <= at }) {
				unmet = append(unmet, j.unmet(at, fact.Check+" has not fired"))
			}
		}
	}
	// What goes on from an expected finding is not news.
	causes := sets.New[[2]string]()
	for _, f := range found {
		if f.At <= expectedBy[f.Check] {
			causes.Insert([2]string{f.Check, f.cause})
		}
	}
	return unmet, func(f Finding) bool { return causes.Has([2]string{f.Check, f.cause}) }
}

// refine narrows each change of a finding to the parts that differ. Secrets are hidden
// first, since a part of one would no longer be recognised.
func (j *judge) refine(f *Finding) {
	refined := func(changes []fieldpath.Change) (parts []fieldpath.Change) {
		for _, c := range changes {
			parts = append(parts, fieldpath.Refine(j.hidden(c))...)
		}
		return parts
	}
	f.Diff, f.Along, f.Changed = refined(f.Diff), refined(f.Along), refined(f.Changed)
	for i := range f.Moved {
		f.Moved[i].Diff = refined(f.Moved[i].Diff)
	}
}

func (j *judge) hidden(c fieldpath.Change) fieldpath.Change {
	for _, v := range []*fieldpath.Value{&c.Old, &c.New} {
		if v.Set && effective.IsSecret(c.Path) {
			v.Text = redact.Mark
		} else if v.Set && j.Hide != nil {
			v.Text = j.Hide(v.Text)
		}
	}
	return c
}

func (j *judge) unmet(at int, text string) Finding {
	f := j.finding(at, at, kube.Key{}, text)
	f.Check = Expect
	return f
}

// waiversIn returns the waivers that accept a finding, or none. One without a path is
// enough. Those with paths must between them cover every field of its diff.
func (f Finding) waiversIn(all []declare.Waiver) (covering []declare.Waiver) {
	uncovered := slices.Clone(f.Diff)
	for _, w := range all {
		if !f.concerns(w) {
			continue
		}
		if w.Path == "" {
			return []declare.Waiver{w}
		}
		covers := func(c fieldpath.Change) bool { return fieldpath.Under(c.Path, w.Path) }
		if slices.ContainsFunc(uncovered, covers) {
			covering = append(covering, w)
			uncovered = slices.DeleteFunc(uncovered, covers)
		}
	}
	if len(uncovered) > 0 {
		return nil
	}
	return covering
}

func (f Finding) concerns(w declare.Waiver) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return w.Check == f.Check && is(w.From, f.From) && is(w.To, f.To) && w.NamesObject(f.root()) && w.NamesStep(f.Step.Number, f.Step.Text)
}

// reasonsOf is empty if rollcheck made all the waivers itself.
func reasonsOf(waivers []declare.Waiver) string {
	var reasons []string
	for _, w := range waivers {
		if !w.Implied {
			reasons = appendNew(reasons, w.Reason)
		}
	}
	return strings.Join(reasons, "; ")
}

func merge(findings []Finding, f Finding) []Finding {
	i := slices.IndexFunc(findings, func(o Finding) bool { return o.Check == f.Check && o.cause == f.cause })
	if i < 0 {
		// Merging appends to these, and the finding is also kept as it is.
		f.Objects, f.Pods, f.Diff, f.Along = slices.Clip(f.Objects), slices.Clip(f.Pods), slices.Clip(f.Diff), slices.Clip(f.Along)
		return append(findings, f)
	}
	into := &findings[i]
	if len(into.Diff) == 0 && len(f.Diff) > 0 {
		into.Summary, into.Moved = f.Summary, f.Moved
	}
	into.Objects = union(into.Objects, f.Objects, func(k kube.Key) kube.Key { return k })
	into.Pods = union(into.Pods, f.Pods, func(name string) string { return name })
	path := func(c fieldpath.Change) string { return c.Path }
	into.Diff = union(into.Diff, f.Diff, path)
	into.Along = slices.DeleteFunc(slices.Clone(union(into.Along, f.Along, path)), func(c fieldpath.Change) bool {
		return slices.ContainsFunc(into.Diff, func(o fieldpath.Change) bool { return o.Path == c.Path })
	})
	return findings
}

func union[T any, K comparable](items, more []T, key func(T) K) []T {
	for _, item := range more {
		if !slices.ContainsFunc(items, func(o T) bool { return key(o) == key(item) }) {
			items = append(items, item)
		}
	}
	return items
}
