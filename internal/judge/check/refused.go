package check

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// retriedRefusal is a write that was still being retried in vain when all else had
// stopped. It is a candidate for unsettled.
type retriedRefusal struct {
	kube.Refusal
	rest int
}

// refusedForEver judges the wait between two moments.
func (j *judge) refusedForEver(from, to int) (found []violation) {
	const persistent = 3
	tries, last := map[kube.Request]int{}, map[kube.Request]int{}
	for at := from; at < to; at++ {
		switch fact := j.History[at].Fact.(type) {
		case history.Write:
			if fact.Substantial() {
				clear(tries)
			}
			delete(tries, fact.Request)
		case history.Refusal:
			if j.operatorAnswersFor(fact, at) {
				request := fact.Request
				// With generateName, each try at an invalid object has another name.
				if fact.Verb == kube.Create && twin.IsInvalidValue(fact.Status) {
					request.Key.Name = ""
				}
				tries[request]++
				last[request] = at
			}
		}
	}
	for _, request := range slices.SortedFunc(maps.Keys(tries), func(a, b kube.Request) int { return last[a] - last[b] }) {
		refusal, _ := j.History[last[request]].Fact.(history.Refusal)
		if tries[request] < persistent || refusalExcuses.excused(j, kube.Key{}, retriedRefusal{kube.Refusal(refusal), to}) {
			continue
		}
		summary := "a write of the operator's is refused for ever"
		if !history.IsOperator(request.Actor) {
			summary = "the operator's workload makes objects that are refused for ever"
		}
		f := j.violation(to, last[request], kube.Key{}, summary)
		f.Notes = []string{"the API server says: " + refusal.Status.Message}
		f.cause = fmt.Sprint(request.Verb, request.Key.GroupKind, refusal.Status.Code)
		found = append(found, f)
	}
	return found
}

// operatorAnswersFor tells whether a refused write is the operator's own, or that of a
// built-in controller which was handed an invalid template.
func (j *judge) operatorAnswersFor(r history.Refusal, at int) bool {
	if history.Chatter(r.Key) || r.Actor == history.User || r.Actor == history.Installer {
		return false
	}
	if history.IsOperator(r.Actor) {
		// What RBAC refuses is for the check forbidden.
		_, denied := kube.Denied(r.Status)
		return !denied
	}
	return r.Verb == kube.Create && twin.IsInvalidValue(r.Status) && j.SettingAt(at).Release != ""
}

// refusedForUsersValue tells whether each fault in the write is a value of the user's.
func (j *judge) refusedForUsersValue(r retriedRefusal) bool {
	return j.invalidAnyway(r) && allCauses(r.Status, j.written().wroteValueOf)
}

// refusedAroundUsersValue also allows faults in a structure of the user's.
func (j *judge) refusedAroundUsersValue(r retriedRefusal) bool {
	return j.invalidAnyway(r) && j.mayBeUsers(r.Refusal)
}

func (j *judge) mayBeUsers(r kube.Refusal) bool {
	return allCauses(r.Status, func(c metav1.StatusCause) bool { return j.written().wroteValueOf(c) || j.written().wroteAround(c) })
}

func allCauses(status metav1.Status, are func(metav1.StatusCause) bool) bool {
	causes := twin.Causes(status)
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(c metav1.StatusCause) bool { return !are(c) })
}

// invalidAnyway tells whether the write is invalid in itself. One that a fresh install
// gets through is refused for what is stored, such as a field that cannot change, and
// that is the operator's to deal with.
func (j *judge) invalidAnyway(r retriedRefusal) bool {
	if !twin.IsInvalidValue(r.Status) {
		return false
	}
	// A built-in controller may be held at a template that the user has since mended.
	if !history.IsOperator(r.Actor) {
		return true
	}
	fresh := j.twinAt(r.rest)
	// One that is stuck may not get as far as this object, and a new one has nothing stored.
	stuck := slices.ContainsFunc(j.Roots(), func(root kube.Key) bool { return fresh.Under(root).Len() > 0 && !fresh.Under(root).Up() })
	if stuck && r.Verb == kube.Create {
		return true
	}
	return slices.ContainsFunc(fresh.Invalid, func(o kube.Refusal) bool { return o.Key.GroupKind == r.Key.GroupKind })
}

// refusedRoutinely is for not found, conflict and too many requests. An operator may
// well create something in every reconcile, and take "already exists" for an answer.
func (*judge) refusedRoutinely(r retriedRefusal) bool {
	return slices.Contains([]int32{http.StatusNotFound, http.StatusConflict, http.StatusTooManyRequests}, r.Status.Code)
}
