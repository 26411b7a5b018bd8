package check

import (
	"fmt"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// keepsExiting is how many exits in a row are no accident.
const keepsExiting = 3

func (j *judge) crashes() (found []Finding) {
	reconciled, exits := false, 0
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Panic:
			f := j.finding(at, at, kube.Key{}, fmt.Sprintf("%s panicked: %s", fact.Actor, fact.Value))
			f.cause, f.certain = fmt.Sprint(fact.Value, fact.Stack[:min(len(fact.Stack), 1)]), true
			for _, frame := range fact.Stack {
				f.Notes = append(f.Notes, "in "+frame)
			}
			found = append(found, f)
		case history.Reconcile:
			reconciled = true
		case history.Write:
			// A command's reconciles show only in what it writes.
			reconciled = reconciled || j.OperatorActs(fact)
		case history.Setting:
			reconciled, exits = reconciled && fact.Release == j.SettingAt(at-1).Release, 0
		case history.Fault:
			exits = 0
		case history.Exited:
			if exits++; exits == keepsExiting && reconciled {
				f := j.finding(at, at, kube.Key{}, "the operator keeps exiting: "+fact.Reason)
				f.cause, f.certain = fact.Reason, true
				found = append(found, f)
			}
		}
	}
	return found
}
