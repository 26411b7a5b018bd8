package accepted

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// place is that of a change in the file. For an entry without changes, change is 0.
type place struct{ entry, change int }

// Sift splits findings into those that are new and those that the file accepts. Of a
// finding that is partly accepted, what is left has only the pods and fields that are new.
func (f *File) Sift(findings []finding.Finding) (news, accepted []finding.Finding) {
	for _, whole := range findings {
		var left []finding.Finding
		known := sets.New[string]()
		for _, part := range whole.Split() {
			rest, ok := f.match(part)
			for _, c := range differences(part) {
				if !slices.Contains(rest, c) {
					known.Insert(c.Path)
				}
			}
			if !ok {
				part.Diff = rest
				part.Along = slices.DeleteFunc(slices.Clone(part.Along), func(c finding.Change) bool { return !isHash(c) })
				left = append(left, part)
			}
		}
		switch {
		case len(left) == 0:
			accepted = append(accepted, whole)
		case len(known) == 0 && len(left) == len(whole.Split()):
			news = append(news, whole)
		default:
			news = append(news, f.remainder(left, sets.List(known)))
		}
	}
	return news, accepted
}

// remainder joins what is new in a finding, and says what was not.
func (f *File) remainder(left []finding.Finding, knownPaths []string) finding.Finding {
	const pathsShown = 4
	rest := finding.Join(left)
	note := f.Path + " accepts the rest"
	if len(knownPaths) > 0 {
		note += ": " + strings.Join(printable.First(knownPaths, pathsShown, strings.Clone), ", ")
	}
	rest.Notes = append(slices.Clip(rest.Notes), note)
	return rest
}

// match tells whether the entries between them accept a finding, and if not, which of its
// differences are left. It notes the entries that were of use.
func (f *File) match(found finding.Finding) (left []finding.Change, ok bool) {
	all := differences(found)
	left = slices.Clone(all)
	for i, e := range f.Accepted {
		if !e.concerns(found) {
			continue
		}
		if len(all) == 0 && len(e.Changes) == 0 {
			f.used.Insert(place{entry: i})
			return nil, true
		}
		for k, c := range e.Changes {
			if slices.ContainsFunc(left, c.covers) {
				f.used.Insert(place{i, k})
				left = slices.DeleteFunc(left, c.covers)
			}
		}
	}
	return left, len(all) > 0 && len(left) == 0
}

// Scope is what the runs looked for. An entry outside it could not have matched, and so
// is not stale.
type Scope struct {
	// Checks is empty if all of them ran.
	Checks []string
	// Releases are oldest first.
	Releases []string
	Rollback bool
}

func (s Scope) includes(e Entry) bool {
	if len(s.Checks) > 0 && !slices.Contains(s.Checks, string(e.Check)) {
		return false
	}
	from, to := slices.Index(s.Releases, e.From), slices.Index(s.Releases, e.To)
	isRollback := to >= 0 && from > to
	return s.Rollback || !isRollback
}

// stale returns the places that nothing has matched.
func (f *File) stale(scope Scope) (places []place) {
	for i, e := range f.Accepted {
		for k := range max(len(e.Changes), 1) {
			if scope.includes(e) && !f.used.Has(place{i, k}) {
				places = append(places, place{i, k})
			}
		}
	}
	return places
}

// Stale describes what is in the file, and has matched none of the findings so far.
func (f *File) Stale(scope Scope) (lines []string) {
	for _, p := range f.stale(scope) {
		e := f.Accepted[p.entry]
		what := e.Summary
		if len(e.Changes) > 0 {
			what = e.Changes[p.change].Path
		}
		if e.From != "" && e.To != "" {
			what += fmt.Sprintf(", %s → %s", e.From, e.To)
		}
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", f.Path, f.nodeAt(p).Line, e.Check, what))
	}
	return lines
}
