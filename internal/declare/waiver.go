package declare

import (
	"fmt"
	"strings"

	"github.com/rollcheck/rollcheck/internal/strict"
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
)

// Checks has them all.
var Checks = []string{SpuriousRollout, MissedRollout, Unavailable, MixedRevision, Unsettled, RevisionLeak, Bystander, Crash}

// ValidateCheck fails unless name is that of a check.
func ValidateCheck(name string) error {
	return strict.OneOf("check", name, Checks...)
}

// Waiver accepts the findings that match it. An empty field matches all.
type Waiver struct {
	Check  string `json:"check"`
	Path   string `json:"path,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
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
