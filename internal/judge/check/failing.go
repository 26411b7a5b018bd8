package check

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// persistent is how many complaints are more than a passing trouble.
const persistent = 5

// failing returns the release's last complaint about an object, if it was still retrying
// in vain at a quiet moment. An operator logs no success, so this goes by when the
// complaints came.
func (j *judge) failing(root kube.Key, leg evidence.Leg, quiet int) string {
	aboutIt := func(at int) bool { return isAbout(j.History[at].Fact.(history.Complaint), root) }
	if !slices.ContainsFunc(j.Complaints, aboutIt) {
		return ""
	}
	complaints := 0
	// recent has those since anything was last written for the object.
	var recent []time.Duration
	var last string
	for _, e := range j.History[leg.From:quiet] {
		switch fact := e.Fact.(type) {
		case history.Fault:
			complaints, recent = 0, nil
		case history.Write:
			if life := j.Of(fact.Object().GetUID()); life != nil && life.Root == root && fact.Substantial() {
				recent = nil
			}
		case history.Complaint:
			if history.IsProcessOf(fact.Actor, leg.Release) && isAbout(fact, root) {
				complaints++
				recent, last = append(recent, e.At), fact.Text
			}
		}
	}
	if complaints < persistent || !goesOn(recent, j.History[quiet].At) {
		return ""
	}
	return last
}

// goesOn tells whether some tries were still being made when a wait ended. Retries back off by
// doubling, so the latest comes in the second half of the wait. If they all came in its first
// quarter, they ended in success.
func goesOn(tries []time.Duration, end time.Duration) bool {
	return len(tries) > 0 && 4*(tries[len(tries)-1]-tries[0]) >= end-tries[0]
}

// keptComplaining tells whether a release made one complaint about an object again and again,
// whatever faults came between.
func (j *judge) keptComplaining(root kube.Key, leg evidence.Leg, complaint string) bool {
	times := 0
	for _, e := range j.History[leg.From:leg.To] {
		if c, ok := e.Fact.(history.Complaint); ok && isAbout(c, root) && finding.General(c.Text) == finding.General(complaint) {
			times++
		}
	}
	return times >= persistent
}

// inLogs matches a name as structured logs and Kubernetes' errors give it: in quotes, after
// its namespace, or after an equals sign. A name such as "main" may also be just a word.
var inLogs = regexp.MustCompile(`["'/=]([a-z0-9][a-z0-9.-]*)(?:[\\"',:}\]]|$)|[/=]([a-z0-9][a-z0-9.-]*) `)

// isAbout tells whether a complaint names an object. A conflict is no failure: it only
// says that a cache was behind.
func isAbout(c history.Complaint, object kube.Key) bool {
	if object.Name == "" || strings.Contains(c.Text, "the object has been modified") {
		return false
	}
	if c.About != "" {
		return c.About == object.Name
	}
	return slices.ContainsFunc(inLogs.FindAllStringSubmatch(c.Text, -1), func(m []string) bool { return m[1]+m[2] == object.Name })
}

// lastLogged comes before a line of the operator's log, in a reason why an object was not tested.
const lastLogged = "last logged: "

// lastWords quotes the last error that was logged about an object before a moment, to
// hint at what went wrong. With no object, any error or refusal will do.
func (j *judge) lastWords(about kube.Key, before int) string {
	for _, e := range slices.Backward(j.History[:before]) {
		switch fact := e.Fact.(type) {
		case history.Complaint:
			if about.Name == "" || isAbout(fact, about) {
				return "; the operator " + lastLogged + fact.Text
			}
		case history.Denial:
			if fact.Resource != "events" {
				return "; the operator was last refused: " + fact.Message
			}
		case history.Refusal:
			if about.Name == "" {
				return "; " + fact.String() + ": " + fact.Status.Message
			}
		}
	}
	return ""
}
