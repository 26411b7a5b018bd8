package history

import (
	"fmt"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Fact is one of the types in this file, or a Write, a Request, a Denial or a Call.
type Fact interface{ fmt.Stringer }

// The actors that are neither a built-in controller nor an operator's process.
const (
	User      = "user"
	Installer = "installer"
)

const operatorPrefix = "operator "

// Operator names the nth process of a release, counting from 1.
func Operator(release string, n int) string {
	if n == 1 {
		return operatorPrefix + release
	}
	return fmt.Sprintf("%s%s (process %d)", operatorPrefix, release, n)
}

// IsOperator tells whether an actor is a process of the operator.
func IsOperator(actor string) bool { return strings.HasPrefix(actor, operatorPrefix) }

// IsProcessOf tells whether an actor is a process of one release.
func IsProcessOf(actor, release string) bool {
	return strings.HasPrefix(actor+" (", operatorPrefix+release+" (")
}

// Step is the start of a scenario's step.
type Step struct {
	// Number counts from 1. Line is in the scenario's file.
	Number, Line int
	// Kind is the step's key in a scenario file, such as "patch", or HealStep. It is empty
	// for the other steps that rollcheck makes up.
	Kind string
	Text string
}

// HealStep is the Kind of the step that ends all faults, after the scenario's own.
const HealStep = "heal"

func (s Step) String() string { return fmt.Sprintf("step %d: %s", s.Number, s.Text) }

// Setting is what decides how inputs become pods. Each change records it whole.
type Setting struct {
	// Release is empty while no operator is installed.
	Release    string
	Kubernetes string
	// Injections counts those of the scenario's injections that are in force.
	Injections int
}

func (s Setting) String() string {
	return fmt.Sprintf("setting: release %q, Kubernetes %s, %d injections", s.Release, s.Kubernetes, s.Injections)
}

// Refusal is a write that the API server turned down.
type Refusal kube.Refusal

func (r Refusal) String() string {
	return fmt.Sprintf("%s: refused with %d %s", describe(r.Request), r.Status.Code, r.Status.Reason)
}

// Delivery is a watch event, or a whole list, reaching a process.
type Delivery struct {
	Actor string
	// Resource is plural and has no group: "pods".
	Resource string
	// ResourceVersion is how far the process has now heard of that resource.
	ResourceVersion uint64
}

func (d Delivery) String() string {
	return fmt.Sprintf("%s: has %s up to resource version %d", d.Actor, d.Resource, d.ResourceVersion)
}

// Started is the start of a process of a release.
type Started struct {
	Actor, Release string
	// Account is the user whose roles it is held to. It is empty if it may do anything.
	Account string
}

func (s Started) String() string { return s.Actor + ": started" }

// Exited is a process ending of its own accord.
type Exited struct{ Actor, Reason string }

func (e Exited) String() string { return e.Actor + ": exited: " + e.Reason }

// NotStarted is the end of a wait for a release to come up.
type NotStarted struct{ Why string }

func (NotStarted) String() string { return "the operator does not start" }

// Reconcile is the start of a reconcile.
type Reconcile struct{ Actor, Controller, Request string }

func (r Reconcile) String() string {
	return fmt.Sprintf("%s: %s reconciles %s", r.Actor, r.Controller, r.Request)
}

// Complaint is an error that a process logged.
type Complaint struct {
	Actor, Text string
	// About names the object that was being reconciled, if Text may not.
	About string
}

func (c Complaint) String() string { return c.Actor + ": logged: " + c.Text }

// Panic is a panic in the operator, recovered or not.
type Panic struct {
	Actor, Value string
	// Stack lists functions with their file and line, innermost first.
	Stack []string
}

func (p Panic) String() string { return p.Actor + ": panic: " + p.Value }

// Fault is a fault on the wire, or a crash, restart or resync of the operator.
type Fault struct {
	Kind FaultKind
	// Verb is that of the request, if it struck one.
	Verb string
	Text string
}

// FaultKind says what sort of thing went wrong.
type FaultKind string

// The kinds of fault.
const (
	WatchHeld        FaultKind = "watch held"
	WatchLagged      FaultKind = "watch lagged"
	WatchExpired     FaultKind = "watch expired"
	ControllerLagged FaultKind = "controller lagged"
	// OperatorUpset is a crash, a restart or a resync.
	OperatorUpset FaultKind = "operator upset"
	RequestFailed FaultKind = "request failed"
	// ReplyLost and CrashedBeforeReply leave the request carried out.
	ReplyLost          FaultKind = "reply lost"
	CrashedBeforeReply FaultKind = "crashed before reply"
)

func (f Fault) String() string { return "fault: " + f.Text }

// Broken is the scenario breaking a pod or a node by other means than a write,
// or mending it.
type Broken struct {
	Key kube.Key
	// Lasting is set if it stays broken until Mended.
	Lasting, Mended bool
}

func (b Broken) String() string {
	if b.Mended {
		return "user: mends " + b.Key.String()
	}
	return "user: breaks " + b.Key.String()
}

// RestartRequest says that the user's last write asked for the pods under an
// object to be restarted.
type RestartRequest struct{ Key kube.Key }

func (r RestartRequest) String() string { return "user: asks to restart " + r.Key.String() }

// Settled is the end of a wait for the cluster to come to rest.
type Settled struct {
	// Quiet is false if the wait was given up because writes never stopped.
	Quiet bool
	// Clean is true if no fault, broken node or pod, or finalizer of the
	// scenario's stood in the way.
	Clean bool
}

// AtRest tells whether everything that was going to happen has.
func (s Settled) AtRest() bool { return s.Quiet && s.Clean }

func (s Settled) String() string {
	switch {
	case !s.Quiet:
		return "never settled"
	case !s.Clean:
		return "settled, under faults"
	}
	return "settled"
}

// Unmet is an expectation of the scenario's that did not hold.
type Unmet struct{ Text string }

func (u Unmet) String() string { return "unmet: " + u.Text }

// ExpectedFinding is the scenario saying that a check has fired by now.
type ExpectedFinding struct{ Check string }

func (e ExpectedFinding) String() string { return "expects a finding of " + e.Check }

// Remark is something that the user will want to know, and that is no fault.
type Remark struct{ Text string }

func (r Remark) String() string { return "remark: " + r.Text }

// Doubt is a reason why the run cannot count as passed.
type Doubt struct{ Text string }

func (d Doubt) String() string { return "doubt: " + d.Text }

// Injected is what the scenario has admission or defaulting add to pods. The user
// answers for those values as for any that they wrote.
type Injected struct{ Values map[string]any }

func (Injected) String() string { return "user: injects values into pods" }

// Unwritable is the refusal of a write that leaves an object's spec as it is.
type Unwritable struct {
	Key     kube.Key
	Message string
}

func (u Unwritable) String() string { return "user: cannot write " + u.Key.String() + ": " + u.Message }

// Probing is the end of the scenario. What follows is rollcheck's own search for
// proof that the release acts on each object, and is not judged.
type Probing struct{}

func (Probing) String() string { return "probing" }

// Invented says that an object is rollcheck's own variant or copy of one of the user's.
type Invented struct{ Key kube.Key }

func (i Invented) String() string { return "user: " + i.Key.String() + " is made up from a sample" }
