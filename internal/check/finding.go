package check

import (
	"cmp"
	"slices"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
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
	Diff  []fieldpath.Change
	// Moved is what changed in other objects, where that may explain it.
	Moved []Movement
	Notes []string
	// Reason is the waiver's, for a waived finding.
	Reason string

	// cause is equal for findings of one check that are to be reported as one.
	cause string
	// certain is set if the finding stands without any twin.
	certain bool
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
	f.From, f.To = j.releasesAt(at)
	return f
}

// sort sets aside the waived and the expected, and merges those with one cause.
func (j *judge) sort(found []Finding) (r Report) {
	used := make([]bool, len(j.Waivers))
	expectedBy := map[string]int{}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Unmet:
			r.Findings = append(r.Findings, j.unmet(at, fact.Text))
		case history.ExpectedFinding:
			expectedBy[fact.Check] = at
			if !slices.ContainsFunc(found, func(f Finding) bool { return f.Check == fact.Check && f.At <= at }) {
				r.Findings = append(r.Findings, j.unmet(at, fact.Check+" has not fired"))
			}
		}
	}
	// What goes on from an expected finding is not news.
	expected := map[[2]string]bool{}
	for _, f := range found {
		cause := [2]string{f.Check, f.cause}
		expected[cause] = expected[cause] || f.At <= expectedBy[f.Check]
	}
	var unexpected []Finding
	for _, f := range found {
		switch i := slices.IndexFunc(j.Waivers, f.waivedBy); {
		case expected[[2]string{f.Check, f.cause}]:
			r.Expected = merge(r.Expected, f)
		case i >= 0 && j.Waivers[i].Implied:
		case i >= 0:
			used[i], f.Reason = true, j.Waivers[i].Reason
			r.Waived = merge(r.Waived, f)
		default:
			unexpected = merge(unexpected, f)
		}
	}
	// The first finding is often the cause of the others.
	slices.SortStableFunc(unexpected, func(a, b Finding) int { return cmp.Compare(a.At, b.At) })
	r.Findings = append(unexpected, r.Findings...)
	for i, w := range j.Waivers {
		if !used[i] && !w.Implied {
			r.UnusedWaivers = append(r.UnusedWaivers, w)
		}
	}
	return r
}

func (j *judge) unmet(at int, text string) Finding {
	f := j.finding(at, at, kube.Key{}, text)
	f.Check = Expect
	return f
}

func (f Finding) waivedBy(w declare.Waiver) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	outside := func(c fieldpath.Change) bool { return !fieldpath.Under(c.Path, w.Path) }
	return w.Check == f.Check && is(w.From, f.From) && is(w.To, f.To) &&
		(w.Path == "" || len(f.Diff) > 0 && !slices.ContainsFunc(f.Diff, outside))
}

func merge(findings []Finding, f Finding) []Finding {
	i := slices.IndexFunc(findings, func(o Finding) bool { return o.Check == f.Check && o.cause == f.cause })
	if i < 0 {
		return append(findings, f)
	}
	into := &findings[i]
	if len(into.Diff) == 0 && len(f.Diff) > 0 {
		into.Summary, into.Moved = f.Summary, f.Moved
	}
	into.Objects = union(into.Objects, f.Objects, func(k kube.Key) kube.Key { return k })
	into.Pods = union(into.Pods, f.Pods, func(name string) string { return name })
	into.Diff = union(into.Diff, f.Diff, func(c fieldpath.Change) string { return c.Path })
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
