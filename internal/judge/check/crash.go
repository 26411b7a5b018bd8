package check

import (
	"fmt"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// keepsExiting is how many exits in a row are no accident.
const keepsExiting = 3

// crashes finds panics, and a release that was at work and then keeps exiting. One that
// never got to work did not start, which makes the run inconclusive instead.
func (j *judge) crashes() (found []violation) {
	reconciled, exits := false, 0
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Panic:
			found = append(found, j.panicked(at, fact))
		case history.Reconcile:
			reconciled = true
		case history.Write:
			// A command's reconciles show only in what it writes.
			reconciled = reconciled || j.OperatorActs(fact)
		case history.Setting:
			reconciled = reconciled && fact.Release == j.SettingAt(at-1).Release
			exits = 0
		case history.Fault:
			exits = 0
		case history.Exited:
			exits++
			if exits == keepsExiting && reconciled {
				v := j.violation(at, at, kube.Key{}, "the operator keeps exiting: "+fact.Reason)
				v.cause, v.certain = fact.Reason, true
				v.symptom = CrashSymptom(j.quoted(fact.Reason), nil)
				found = append(found, v)
			}
		}
	}
	return found
}

func (j *judge) panicked(at int, p history.Panic) violation {
	v := j.violation(at, at, kube.Key{}, fmt.Sprintf("%s panicked: %s", p.Actor, p.Value))
	for _, frame := range p.Stack {
		v.Notes = append(v.Notes, "in "+frame)
	}
	v.cause, v.certain = fmt.Sprint(p.Value, p.Stack[:min(len(p.Stack), 1)]), true
	v.symptom = CrashSymptom(j.quoted(p.Value), v.Notes)
	return v
}

// CrashSymptom tells one crash from another by its message and its innermost frame,
// whichever process had it.
func CrashSymptom(message string, frames []string) string {
	return symptomOf(Crash, message+fmt.Sprint(frames[:min(len(frames), 1)]))
}
