package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// denied is one verb on one resource that RBAC refused a release, and each time that it did. It is
// a candidate for forbidden.
type denied struct {
	history.Denial
	leg     evidence.Leg
	moments []int
}

// forbiddenRequests finds what a release needs and its own roles refuse. Many an operator tries
// something optional and does without, so a refusal counts only if it does not get past it.
func (j *judge) forbiddenRequests() (found []violation) {
	for _, leg := range j.legs {
		if leg.Release != "" && !j.heldToRoles(leg) {
			j.omit(Forbidden, "the install manifests give the operator no role")
		}
		var needed []denied
		for _, d := range j.denials(leg) {
			if denialExcuses.excused(j, kube.Key{}, d) {
				j.notes = appendNew(j.notes, fmt.Sprintf("the roles of %s refuse to let it %s %s, and it went on without", leg.Release, d.Verb, d.target()))
			} else {
				needed = append(needed, d)
			}
		}
		// One rule gives all the verbs that a resource lacks.
		for len(needed) > 0 {
			var same []denied
			same, needed = partition(needed, func(d denied) bool { return d.target() == needed[0].target() && d.Grants == needed[0].Grants })
			found = append(found, j.forbidden(same))
		}
	}
	return found
}

func (j *judge) heldToRoles(leg evidence.Leg) bool {
	return slices.ContainsFunc(j.History[leg.From:leg.To], func(e history.Event) bool {
		started, ok := e.Fact.(history.Started)
		return ok && started.Account != ""
	})
}

func (j *judge) withoutRoles() string {
	return unless(slices.ContainsFunc(j.legs, j.heldToRoles), "the install manifests give the operator no role")
}

// denials leaves out the last release, which may be running on under this one's roles.
func (j *judge) denials(leg evidence.Leg) (all []denied) {
	for at := leg.From; at < leg.To; at++ {
		denial, ok := j.History[at].Fact.(history.Denial)
		if !ok || !history.IsProcessOf(denial.Actor, leg.Release) {
			continue
		}
		d := denied{denial, leg, []int{at}}
		if i := slices.IndexFunc(all, func(o denied) bool { return o.Verb == d.Verb && o.target() == d.target() }); i >= 0 {
			all[i].moments = append(all[i].moments, at)
		} else {
			all = append(all, d)
		}
	}
	return all
}

// target is as kubectl auth can-i takes it: "pods/exec", or "statefulsets.apps".
func (d denied) target() string {
	resource, subresource, _ := strings.Cut(d.Resource, "/")
	return strings.TrimSuffix(schema.GroupResource{Group: d.Group, Resource: resource}.String()+"/"+subresource, "/")
}

func (j *judge) forbidden(same []denied) violation {
	first := same[0]
	var verbs []string
	for _, d := range same {
		verbs = append(verbs, d.Verb)
	}
	slices.Sort(verbs)
	at := first.moments[0]
	f := j.violation(at, at, kube.Key{}, fmt.Sprintf("the operator needs to %s %s, and its own roles refuse that", strings.Join(verbs, " and "), first.target()))
	rule := fmt.Sprintf("{apiGroups: [%q], resources: [%s], verbs: [%s]}", first.Group, first.Resource, strings.Join(verbs, ", "))
	where := "a ClusterRole that is bound to it in every namespace"
	if first.Namespace != "" {
		where = "a role that it has in the namespace " + first.Namespace
	}
	f.Notes = []string{"the API server says: " + first.Message, "add to " + where + ": " + rule}
	if first.Grants {
		f.Summary = fmt.Sprintf("the operator needs to %s %s that grant more than its own roles do", strings.Join(verbs, " and "), first.target())
		f.Notes[1] = "add the rules that it lists to " + where
	}
	f.cause, f.certain, f.Rejected = fmt.Sprint(first.leg.Release, f.Summary), true, true
	return f
}

// tolerates tells whether the operator got past a refusal. Events are sent and forgotten.
func (j *judge) tolerates(d denied) bool {
	return d.Resource == "events" || !j.stoppedBy(d) && !j.stuckOn(d)
}

// stoppedBy tells whether the release did not start, or ended, with this refusal as its reason.
func (j *judge) stoppedBy(d denied) bool {
	// A process that will not go on without tries more often than one that only asks.
	const insistent = 3
	tries := map[string]int{}
	for _, at := range d.moments {
		tries[j.History[at].Fact.(history.Denial).Actor]++
	}
	insists := slices.Max(slices.Collect(maps.Values(tries))) >= insistent
	return slices.ContainsFunc(j.History[d.moments[0]:d.leg.To], func(e history.Event) bool {
		switch fact := e.Fact.(type) {
		case history.Exited:
			return tries[fact.Actor] >= insistent || d.isQuotedIn(fact.Reason)
		case history.NotStarted:
			return insists || d.isQuotedIn(fact.Why)
		}
		return false
	})
}

func (d denied) isQuotedIn(text string) bool {
	resource, _, _ := strings.Cut(d.Resource, "/")
	return strings.Contains(text, "forbidden") && strings.Contains(text, resource)
}

// gaveUp matches how controller-runtime and client-go log a reconcile, a list or a watch that
// has failed, and is to be tried again.
var gaveUp = regexp.MustCompile(`Reconciler error|[Ff]ailed to (list|watch)|Unhandled Error`)

// stuckOn tells whether some wait ended with the operator still held up by a refusal.
func (j *judge) stuckOn(d denied) bool {
	from := d.leg.From
	for end := from; end < d.leg.To; end++ {
		if _, isEnd := j.History[end].Fact.(history.Settled); !isEnd {
			continue
		}
		var tries []time.Duration
		for _, at := range d.moments {
			if from < at && at < end {
				tries = append(tries, j.History[at].At)
			}
		}
		retries := len(tries) >= persistent && goesOn(tries, j.History[end].At)
		switch {
		case retries && (d.Verb == "watch" || j.failedBy(d, from, end)):
			return true
		case retries && j.leftUndone(end), len(tries) > 0 && d.movesPods() && j.leftUndone(end):
			return true
		}
		from = end
	}
	return false
}

func (j *judge) failedBy(d denied, from, to int) bool {
	return slices.ContainsFunc(j.History[from:to], func(e history.Event) bool {
		c, ok := e.Fact.(history.Complaint)
		return ok && d.isQuotedIn(c.Text) && gaveUp.MatchString(c.Text)
	})
}

// leftUndone tells whether a wait ended with work that the operator should have done.
func (j *judge) leftUndone(end int) bool {
	neverAnyPod := len(j.Pods) == 0 && len(j.InputsAt(end).Keys()) > 0
	return neverAnyPod || slices.ContainsFunc(j.found, func(f violation) bool { return f.At == end && isOmission(f) })
}

func isOmission(f violation) bool {
	return !f.Rejected && slices.Contains([]string{MissedRollout, Unsettled, Stranded}, f.Check)
}

// movesPods is true of a write to a pod or a workload.
func (d denied) movesPods() bool {
	resource, _, _ := strings.Cut(d.Resource, "/")
	reads := slices.Contains([]string{"get", "list", "watch"}, d.Verb)
	return !reads && slices.Contains([]string{"pods", "statefulsets", "deployments", "daemonsets", "replicasets", "jobs"}, resource)
}

// withoutEffectsOfDenials drops what a release left undone once it had been refused, so that
// the one cause is the one finding.
func (j *judge) withoutEffectsOfDenials(found []violation) []violation {
	causes, _ := partition(found, func(f violation) bool { return f.Check == Forbidden })
	return slices.DeleteFunc(slices.Clone(found), func(f violation) bool {
		return isOmission(f) && slices.ContainsFunc(causes, func(cause violation) bool { return cause.At <= f.At && j.legAt(cause.At) == j.legAt(f.At) })
	})
}
