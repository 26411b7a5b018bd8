package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Waiver accepts the findings that match it. An empty field matches all.
type Waiver struct {
	Check finding.Check `json:"check"`
	// Path covers the fields under it. The waivers that match a finding must between them
	// cover every field in its diff.
	Path string `json:"path,omitempty"`
	// From and To are the releases of the last switch before the finding.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Kind and Object are the top-level object's kind, and its NAME or NAMESPACE/NAME.
	Kind   string `json:"kind,omitempty"`
	Object string `json:"object,omitempty"`
	// Step is a step's number, or the words that its description begins with.
	Step   string `json:"step,omitempty"`
	Reason string `json:"reason"`
}

// Validate checks that the waiver names a check and gives a reason.
func (w Waiver) Validate() error {
	if strings.TrimSpace(w.Reason) == "" {
		return fmt.Errorf("the waiver of %q needs a reason", w.Check)
	}
	if w.Path != "" {
		if err := fieldpath.ValidateCover(w.Path); err != nil {
			return fmt.Errorf("the waiver of %q: %w", w.Check, err)
		}
	}
	return ValidateName(string(w.Check))
}

// namesObject tells whether the waiver's kind and object allow a top-level object.
// The object may also be written as findings show it, or as steps name it.
func (w Waiver) namesObject(key kube.Key) bool {
	if !slices.Contains([]string{"", key.Kind, key.GroupKind.String()}, w.Kind) {
		return false
	}
	qualified := key.Namespace + "/" + key.Name
	return slices.Contains([]string{"", key.Name, qualified, key.String(), key.Kind + "/" + key.Name, key.Kind + "/" + qualified}, w.Object)
}

// namesStep tells whether the waiver's step allows one of this number and description.
func (w Waiver) namesStep(number int, text string) bool {
	return w.Step == "" || w.Step == strconv.Itoa(number) || strings.HasPrefix(text+" ", w.Step+" ")
}

// waiversIn returns the waivers that accept a finding, or none. One without a path is
// enough. Those with paths must between them cover every field of its diff.
func (f violation) waiversIn(all []Waiver) (covering []Waiver) {
	uncovered := slices.Clone(f.Diff)
	for _, w := range all {
		if !f.concerns(w) {
			continue
		}
		if w.Path == "" {
			return []Waiver{w}
		}
		covers := func(c fieldpath.Change) bool { return fieldpath.Covers(w.Path, c.Path) }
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

func (f violation) concerns(w Waiver) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return string(w.Check) == f.Check && is(w.From, f.From) && is(w.To, f.To) && w.namesObject(f.root()) && w.namesStep(f.Step.Number, f.Step.Text)
}

func reasonsOf(waivers []Waiver) string {
	var reasons []string
	for _, w := range waivers {
		reasons = appendNew(reasons, w.Reason)
	}
	return strings.Join(reasons, "; ")
}
