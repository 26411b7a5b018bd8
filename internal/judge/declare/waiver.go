package declare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// The checks' names.
const (
	SpuriousRollout = "spurious-rollout"
	MissedRollout   = "missed-rollout"
	Unavailable     = "unavailable"
	MixedRevision   = "mixed-revision"
	Unsettled       = "unsettled"
	RevisionLeak    = "revision-leak"
	Bystander       = "bystander"
	Crash           = "crash"
	Stranded        = "stranded"
)

// Checks has them all.
var Checks = []string{SpuriousRollout, MissedRollout, Unavailable, MixedRevision, Unsettled, RevisionLeak, Bystander, Crash, Stranded}

// ValidateCheck fails unless name is that of a check.
func ValidateCheck(name string) error {
	return strict.OneOf("check", name, Checks...)
}

// Waiver accepts the findings that match it. An empty field matches all.
type Waiver struct {
	Check string `json:"check"`
	Path  string `json:"path,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	// Kind and Object are the top-level object's kind, and its NAME or NAMESPACE/NAME.
	Kind   string `json:"kind,omitempty"`
	Object string `json:"object,omitempty"`
	// Step is a step's number, or the words that its description begins with.
	Step   string `json:"step,omitempty"`
	Reason string `json:"reason"`
	// Implied is set if rollcheck made it, for an edit of its own. Neither it nor
	// what it accepts is reported.
	Implied bool `json:"-"`
}

// Validate checks that the waiver names a check and gives a reason.
func (w Waiver) Validate() error {
	switch {
	case strings.TrimSpace(w.Reason) == "":
		return fmt.Errorf("the waiver of %q needs a reason", w.Check)
	case w.Path != "" && !strings.HasPrefix(w.Path, "."):
		return fmt.Errorf("the waiver's path %q must start with a dot, as findings show it", w.Path)
	}
	return ValidateCheck(w.Check)
}

// NamesObject tells whether the waiver's kind and object allow a top-level object.
// The object may also be written as findings show it, or as steps name it.
func (w Waiver) NamesObject(key kube.Key) bool {
	if !slices.Contains([]string{"", key.Kind, key.GroupKind.String()}, w.Kind) {
		return false
	}
	qualified := key.Namespace + "/" + key.Name
	return slices.Contains([]string{"", key.Name, qualified, key.String(), key.Kind + "/" + key.Name, key.Kind + "/" + qualified}, w.Object)
}

// NamesStep tells whether the waiver's step allows one of this number and description.
func (w Waiver) NamesStep(number int, text string) bool {
	return w.Step == "" || w.Step == strconv.Itoa(number) || strings.HasPrefix(text+" ", w.Step+" ")
}
