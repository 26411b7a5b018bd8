package step

import (
	"errors"
	"strings"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/check"
)

// Expect asserts a condition, or that a check has fired.
type Expect struct {
	Condition
	Finding string `json:"finding,omitempty"`
}

func (e *Expect) Validate() error {
	if e.Finding == "" {
		return e.Condition.Validate()
	}
	return errors.Join(check.ValidateName(e.Finding), e.validateParts())
}

func (e *Expect) String() string {
	if e.Finding != "" {
		return "expect a finding of " + e.Finding
	}
	return "expect " + e.Condition.String()
}

func (e *Expect) Do(w *World) error {
	if problems := e.problems(w, exactly); len(problems) > 0 {
		w.Record.Record(history.Unmet{Text: strings.Join(problems, "; ")})
	}
	if e.Finding != "" {
		w.Record.Record(history.ExpectedFinding{Check: e.Finding})
	}
	w.expected, w.acted = len(w.Record.History()), false
	return nil
}

// awaitLimit outlasts a work queue's longest back-off.
const awaitLimit = time.Hour

// Await runs until a condition holds.
type Await struct{ Condition }

func (a *Await) String() string { return "await " + a.Condition.String() }

func (a *Await) Do(w *World) error {
	var problems []string
	seen := -1
	if !w.Clock.RunUntil(w.Paced(awaitLimit), func() bool {
		if now := len(w.Record.History()); now != seen {
			seen, problems = now, a.problems(w, atLeast)
		}
		return len(problems) == 0
	}) {
		w.Record.Record(history.Unmet{Text: "after an hour, " + strings.Join(problems, "; ")})
	}
	return nil
}
