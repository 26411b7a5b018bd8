package history

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// PodActor is the actor of a command that answers for pods.
const PodActor = "pods"

// Call is a process talking to a pod.
type Call struct {
	Actor string
	// Pod is zero if it stands for calls that could not be seen.
	Pod kube.Key
	// Command is set for an exec, and Port for a connection. Request is then "GET /ready", if
	// that is known.
	Command []string
	Port    int
	Request string
	Outcome CallOutcome
}

// ReadLog is the Request for a container's log.
const ReadLog = "log"

// CallOutcome is what came of a Call.
type CallOutcome string

// The outcomes.
const (
	Answered CallOutcome = "answered"
	// PodDown is the refusal that a real pod would give too.
	PodDown CallOutcome = "refused, since the pod is not running"
	// Assumed is an exec or a read of a log that no rule answers. It succeeds, with no output.
	Assumed CallOutcome = "assumed to succeed"
	// Unanswered is a connection or a request that no rule answers.
	Unanswered CallOutcome = "not answered"
	// Unrouted is a connection that went to this machine's own network.
	Unrouted CallOutcome = "not routed"
)

// Silent tells whether a real pod might have had more to say.
func (c Call) Silent() bool { return c.Outcome != Answered && c.Outcome != PodDown }

// Question says what was asked.
func (c Call) Question() string {
	switch {
	case c.Command != nil:
		return "exec " + strings.Join(c.Command, " ")
	case c.Request == ReadLog:
		return "a read of its log"
	case c.Request != "":
		return fmt.Sprintf("%s on port %d", c.Request, c.Port)
	case c.Port != 0:
		return fmt.Sprint("a connection to port ", c.Port)
	}
	return "a connection"
}

func (c Call) String() string {
	return fmt.Sprintf("%s: calls %s: %s: %s", c.Actor, cmp.Or(c.Pod.Name, "any pod"), c.Question(), c.Outcome)
}
