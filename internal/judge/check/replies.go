package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// A rule's reply may lack what the operator waits for, such as a member's ID. The operator then asks
// again and again, and may log no error. Many operators poll healthy pods too, so asking proves
// nothing: the object's own status must say that the operator never got through with it.

// findReplies returns the calls that a rule answered.
func (j *judge) findReplies() (calls []podCall) {
	for at, e := range j.History {
		if call, ok := e.Fact.(history.Call); ok && call.Outcome == history.Answered {
			if pod := j.Find(call.Pod, at); pod != nil {
				calls = append(calls, podCall{call, at, pod.Root})
			}
		}
	}
	return calls
}

// polls returns the answered calls to an object's pods, if the release was still making them at
// a quiet moment, and did nothing else about it.
func (j *judge) polls(root kube.Key, quiet int) (calls []podCall) {
	if len(j.replies()) == 0 {
		return nil
	}
	since := j.lastActOnParts(root, quiet)
	for _, c := range j.replies() {
		if c.root == root && since <= c.at && c.at < quiet {
			calls = append(calls, c)
		}
	}
	if !j.areInsistent(calls, quiet) {
		return nil
	}
	return calls
}

// inadequateReplies returns the polls of an object that the operator has never finished with, here
// or in a fresh install. An operator that has restarted one of its pods goes on regardless.
func (j *judge) inadequateReplies(root kube.Key, quiet int) []podCall {
	calls := j.polls(root, quiet)
	if len(calls) == 0 {
		return nil
	}
	finishedAt := func(at int) bool { return j.Object(root, at) != nil && twin.Unfinished(j.Timeline, root, at) == "" }
	restarted := slices.ContainsFunc(j.disruptions(), func(d disruption) bool { return d.pod.Root == root && d.at < quiet })
	if restarted || finishedAt(quiet) || slices.ContainsFunc(j.restsIn(0, quiet), finishedAt) || !j.twinAt(quiet).Under(root).Unfinished {
		return nil
	}
	return calls
}

func (j *judge) followsInadequateReplies(f violation) bool {
	return f.isOfWaiting() && len(j.inadequateReplies(f.root(), f.At)) > 0
}

// explainReplies says which replies did not do.
func (j *judge) explainReplies(calls []podCall) (why, remedy string) {
	last := calls[len(calls)-1]
	why = fmt.Sprintf("the operator never finished with it (%s), and keeps asking its pods: %s",
		twin.Unfinished(j.Timeline, last.root, last.at), strings.Join(j.questions(calls), ", "))
	return why, "see with --log what it waits for, and put that in the replies under pods: (docs/pods.md)"
}

// pollingNote points to the replies, where a finding may come of an operator that waits for another.
func (j *judge) pollingNote(f violation) []string {
	if !f.isOfWaiting() {
		return nil
	}
	calls := j.polls(f.root(), f.At)
	if len(calls) == 0 {
		return nil
	}
	return []string{"the operator was still asking its pods: " + strings.Join(j.questions(calls), ", ") + "; check that your rules reply as real pods would"}
}
