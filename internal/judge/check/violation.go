package check

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// violation is a candidate that nothing excuses, in the judge's own terms of moments and
// keys. Those that have one cause are merged, and leave the judge as one finding.Finding.
type violation struct {
	Check, Summary string
	// At is the moment at which it showed.
	At int
	// Step is the latest step before the write, or else before At.
	Step history.Step
	// Delay is how long after that step began the write came.
	Delay time.Duration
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
	Moved []movement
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
	// symptom is set where the summary would not do as one.
	symptom string
	// certain is set if the finding stands without any twin.
	certain bool
	// pod is the one that was disrupted, for spurious-rollout.
	pod *timeline.Life
	// timed is set for a restart that came of a timer, and not of the step.
	timed bool
	// parts are those that were merged into it.
	parts []violation
}

// movement is a change in a stored object.
type movement struct {
	Object kube.Key
	// Against is the object that it is compared with, if that is not itself.
	Against kube.Key
	Diff    []fieldpath.Change
}

// violation starts one that showed at one moment and is blamed on another,
// which may be a write.
func (j *judge) violation(at, blamed int, root kube.Key, summary string) violation {
	f := violation{At: at, Summary: summary}
	if root.Kind != "" {
		f.Objects = []kube.Key{root}
	}
	switch e := j.History[blamed]; e.Fact.(type) {
	case history.Write, history.Refusal:
		f.Write = &e
	}
	f.Step = j.StepAt(blamed)
	if _, isRest := j.History[blamed].Fact.(history.Settled); !isRest {
		f.Delay = j.sinceStep(blamed)
	}
	leg := j.legAt(at)
	f.From, f.To = leg.Previous, leg.Release
	return f
}

// sorted has violations by what becomes of them. Those that have one cause are merged.
type sorted struct {
	open, expected, waived, habits []violation
	unusedWaivers                  []Waiver
}

// sort sets aside the expected, the waived and the old release's habits.
func (j *judge) sort(found []violation) (s sorted) {
	unmet, expected := j.expectations(found)
	used := sets.New[Waiver]()
	var open []violation
	for i := range found {
		j.refine(&found[i])
		f := found[i]
		if expected(f) {
			s.expected = merge(s.expected, f)
			continue
		}
		waivers := f.waiversIn(j.Waivers)
		used.Insert(waivers...)
		if len(waivers) == 0 {
			open = append(open, f)
			continue
		}
		f.Reason = reasonsOf(waivers)
		s.waived = merge(s.waived, f)
		j.restarts = append(j.restarts, f)
	}
	open, j.habits = j.separateHabits(open, found)
	j.restarts = append(j.restarts, open...)
	for _, f := range j.habits {
		s.habits = merge(s.habits, f)
	}
	for _, f := range open {
		s.open = merge(s.open, f)
	}
	// The first finding is often the cause of the others.
	slices.SortStableFunc(s.open, func(a, b violation) int { return cmp.Compare(a.At, b.At) })
	s.open = append(s.open, unmet...)
	s.unusedWaivers = slices.DeleteFunc(slices.Clone(j.Waivers), used.Has)
	return s
}

// expectations returns those of the scenario's that did not hold, and a test of whether
// it expects a finding.
func (j *judge) expectations(found []violation) (unmet []violation, expected func(violation) bool) {
	expectedBy := map[string]int{}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Unmet:
			unmet = append(unmet, j.unmet(at, fact.Text))
		case history.ExpectedFinding:
			expectedBy[fact.Check] = at
			if !slices.ContainsFunc(found, func(f violation) bool { return f.Check == fact.Check && f.At <= at }) {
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
	return unmet, func(f violation) bool { return causes.Has([2]string{f.Check, f.cause}) }
}

// refine narrows each change of a finding to the parts that differ. Secrets are hidden
// first, since a part of one would no longer be recognised.
func (j *judge) refine(f *violation) {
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

func (j *judge) unmet(at int, text string) violation {
	f := j.violation(at, at, kube.Key{}, text)
	f.Check = Expect
	return f
}

func merge(findings []violation, f violation) []violation {
	i := slices.IndexFunc(findings, func(o violation) bool { return o.Check == f.Check && o.cause == f.cause })
	if i < 0 {
		// Merging appends to these, and the finding is also kept as it is.
		f.Objects, f.Pods, f.Diff, f.Along = slices.Clip(f.Objects), slices.Clip(f.Pods), slices.Clip(f.Diff), slices.Clip(f.Along)
		f.parts = []violation{f}
		return append(findings, f)
	}
	into := &findings[i]
	into.parts = append(into.parts, f)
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
