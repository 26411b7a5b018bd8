// Package accepted keeps rollcheck.accepted.yaml: the findings of an upgrade that a project
// has seen and means to ship, so that later runs fail only on others.
//
// A waiver is written by hand, and covers whatever happens under a path. An entry here is
// written by rollcheck, and is as narrow as will still match tomorrow: these fields, with
// these values, between these releases. It is for a person to widen it.
package accepted

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Entry accepts the findings that match it. A field that is left out matches all.
type Entry struct {
	Check finding.Check `json:"check" yaml:"check"`
	// Summary is compared without its names and numbers.
	Summary string `json:"summary" yaml:"summary,omitempty"`
	// Kind is that of the top-level object.
	Kind string `json:"kind" yaml:"kind,omitempty"`
	// From and To are the releases of the last switch, and After is the step's description.
	From  string `json:"from" yaml:"from,omitempty"`
	To    string `json:"to" yaml:"to,omitempty"`
	After string `json:"after" yaml:"after,omitempty"`
	// Reason is for the reader.
	Reason string `json:"reason" yaml:"reason,omitempty"`
	// Changes are the fields that may differ. An entry that has none accepts only
	// findings in which no field differs.
	Changes []Change `json:"changes" yaml:"changes,omitempty"`
}

// Change accepts a difference in the fields under a path.
type Change struct {
	Path string `json:"path" yaml:"path"`
	// Old and New are the values, in which * stands for any characters but white space.
	// One that is left out matches any value.
	Old *string `json:"old" yaml:"old,omitempty"`
	New *string `json:"new" yaml:"new,omitempty"`
}

const (
	// unset is how a field that is absent is written, here as in a report.
	unset = "(unset)"
	// storedState is an entry's From for the first release that takes over stored state.
	storedState = "stored state"
	wildcard    = "*"
)

// concerns tells whether an entry is about a finding, whatever differs in it.
func (e Entry) concerns(f finding.Finding) bool {
	allows := func(want, got string) bool { return want == "" || want == got }
	exact := entryFor(f)
	sameSwitch := allows(e.From, exact.From) && allows(e.To, exact.To) && allows(e.After, exact.After)
	sameSort := e.Check == f.Check && allows(finding.General(e.Summary), finding.General(f.Summary))
	return sameSort && sameSwitch && allows(e.Kind, exact.Kind)
}

// entryFor returns the narrowest entry that concerns a finding. It has no changes yet.
func entryFor(f finding.Finding) Entry {
	e := Entry{Check: f.Check, Summary: f.Summary, From: f.From, To: f.To, After: f.Step.Text}
	if e.From == "" {
		e.From = storedState
	}
	if len(f.Objects) > 0 {
		e.Kind, _, _ = strings.Cut(f.Objects[0], " ")
	}
	return e
}

func (c Change) covers(d finding.Change) bool {
	within := c.Path == d.Path || fieldpath.Covers(c.Path, d.Path)
	return within && matches(c.Old, d.Old) && matches(c.New, d.New)
}

func matches(pattern, value *string) bool {
	switch {
	case pattern == nil:
		return true
	case value == nil:
		return *pattern == unset
	case *pattern == *value:
		return true
	case !strings.Contains(*pattern, wildcard):
		return false
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(*pattern), regexp.QuoteMeta(wildcard), `\S*`)
	// Only a pattern that is not text fails to compile, and that matches nothing.
	matched, _ := regexp.MatchString(`\A`+expression+`\z`, *value)
	return matched
}

// differences returns the fields of a finding that must each be accepted: its causes, and
// what came along with them. A hash that came along only repeats those.
func differences(f finding.Finding) []finding.Change {
	return slices.Concat(f.Diff, slices.DeleteFunc(slices.Clone(f.Along), isHash))
}

func isHash(c finding.Change) bool {
	return slices.ContainsFunc([]*string{c.Old, c.New}, func(value *string) bool {
		return value != nil && effective.LooksLikeDigest(c.Path, *value)
	})
}
