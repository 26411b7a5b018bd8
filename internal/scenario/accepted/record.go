package accepted

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Versions has, for each release, the texts by which its version may show in a pod: its
// version stamp, and its image's tag.
type Versions map[string][]string

// Record adds entries for whatever the file does not accept yet.
func (f *File) Record(findings []finding.Finding, versions Versions) {
	var added []Entry
	for _, whole := range findings {
		for _, part := range whole.Split() {
			left, ok := f.match(part)
			if ok {
				continue
			}
			exact := entryFor(part)
			if len(left) == 0 {
				added, _ = including(added, exact)
			}
			for _, d := range left {
				e := exact
				c, recurs := versions.changeFor(d, part)
				if recurs {
					e.From, e.To, e.After = "", "", ""
				}
				var i int
				added, i = including(added, e)
				added[i].Changes = widened(added[i].Changes, c)
			}
		}
	}
	f.Accepted = append(f.Accepted, added...)
}

// including returns entries with one like e among them, and its index.
func including(entries []Entry, e Entry) ([]Entry, int) {
	heading := func(e Entry) [6]string {
		return [...]string{string(e.Check), finding.General(e.Summary), e.Kind, e.From, e.To, e.After}
	}
	i := slices.IndexFunc(entries, func(other Entry) bool { return heading(other) == heading(e) })
	if i < 0 {
		return append(entries, e), len(entries)
	}
	return entries, i
}

// widened adds a change. If pods differ in its value, as where that has the pod's name in
// it, the value is left open.
func widened(changes []Change, c Change) []Change {
	i := slices.IndexFunc(changes, func(other Change) bool { return other.Path == c.Path })
	if i < 0 {
		return append(changes, c)
	}
	common := func(a, b *string) *string {
		if a == nil || b == nil || *a != *b {
			return nil
		}
		return a
	}
	changes[i].Old = common(changes[i].Old, c.Old)
	changes[i].New = common(changes[i].New, c.New)
	return changes
}

// changeFor returns the change that accepts a difference. It recurs if all that differs is
// the operator's own version, as when pods run its image: every release will then have it.
func (v Versions) changeFor(d finding.Change, in finding.Finding) (c Change, recurs bool) {
	c = Change{Path: d.Path, Old: v.pattern(d.Old, in.From), New: v.pattern(d.New, in.To)}
	if d.Old != nil && d.New != nil && c.Old != nil && c.New != nil && *c.New != *d.New {
		// Stored state does not say which version made it.
		fromStored := in.From == "" && matches(c.New, d.Old)
		if fromStored || *c.Old == *c.New {
			return Change{Path: d.Path, Old: c.New, New: c.New}, true
		}
	}
	if isHash(d) {
		// A hash moves with every edit of a sample.
		return Change{Path: d.Path}, false
	}
	return c, false
}

// pattern writes a value without a release's version, since the working tree's changes
// with every commit.
func (v Versions) pattern(value *string, release string) *string {
	// A version as short as v1 would be found in much else.
	const shortest = 4
	if value == nil {
		return new(unset)
	}
	if !utf8.ValidString(*value) {
		return nil
	}
	text := *value
	longestFirst := slices.SortedFunc(slices.Values(v[release]), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, version := range longestFirst {
		for _, form := range []string{version, strings.TrimPrefix(version, "v")} {
			if len(form) >= shortest {
				text = strings.ReplaceAll(text, form, wildcard)
			}
		}
	}
	return &text
}
