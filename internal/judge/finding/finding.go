// Package finding is the one model of what a check found. The judge makes findings, and
// the engine, the search, the reports and the public packages pass them on as they are.
package finding

import "regexp"

// Check is the name of a check.
type Check string

// Finding is something that went wrong, for one cause.
type Finding struct {
	Check   Check  `json:"check"`
	Summary string `json:"summary"`
	// Objects are the top-level objects concerned, as "Kind namespace/name".
	Objects []string `json:"objects,omitempty"`
	// Pods are the pods concerned, as "namespace/name".
	Pods []string `json:"pods,omitempty"`
	// Step is the step after which it happened.
	Step Step `json:"step"`
	// Delay is how long after that step began, such as "11h0m4s", if it was a second or more.
	Delay string `json:"delay,omitempty"`
	// From and To are the releases of the last switch before it.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Write is the first write to blame, if there is one. Where a built-in controller
	// disrupted the pods, it is the operator's write behind that. Changed is then what
	// the operator changed, and CarriedOut the controller's write.
	Write      *Write   `json:"write,omitempty"`
	Changed    []Change `json:"changed,omitempty"`
	CarriedOut *Write   `json:"carriedOut,omitempty"`
	// Diff has the fields that explain it. Along has those in which the new pods differ
	// too, but that are not why the old ones were replaced.
	Diff  []Change `json:"diff,omitempty"`
	Along []Change `json:"along,omitempty"`
	// Moved is what else changed in stored objects on the way to a restart.
	Moved []Movement `json:"moved,omitempty"`
	Notes []string   `json:"notes,omitempty"`
	// Reason is the waiver's, in a waived finding.
	Reason string `json:"reason,omitempty"`
	// Symptom is the same for two findings that differ only in names and numbers.
	Symptom string `json:"symptom,omitempty"`

	// NeedsConfirmation is set if an operator on the wall clock could have caused it by
	// being slow.
	NeedsConfirmation bool `json:"-"`
	// Parts are, in an upgrade, the findings that were merged into this one: for a restart,
	// one for each pod.
	Parts []Finding `json:"-"`
}

// Step is a step of a scenario. One that is in no file has no Line: the one that
// ends all faults, and those of an upgrade.
type Step struct {
	Number int `json:"number"`
	// Kind is its key in a scenario file, such as "patch".
	Kind string `json:"kind,omitempty"`
	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

// Write is a request that changed an object, or was refused.
type Write struct {
	// Actor is "user", "operator RELEASE" or a built-in controller.
	Actor       string `json:"actor"`
	Verb        string `json:"verb"`
	Subresource string `json:"subresource,omitempty"`
	Object      string `json:"object"`
	// At is the virtual time since the run began, such as "20m2.5s".
	At string `json:"at"`
}

// Change is a field that differs. Old or New is nil where it is unset. The
// contents of Secrets are not given.
type Change struct {
	Path string  `json:"path"`
	Old  *string `json:"old"`
	New  *string `json:"new"`
}

// Movement is a change in a stored object.
type Movement struct {
	Object string `json:"object"`
	// Against is the earlier revision that a new one is compared with.
	Against string   `json:"against,omitempty"`
	Diff    []Change `json:"diff"`
}

// particular matches what tells one instance of a message from another: quoted
// text, and words with a digit.
var particular = regexp.MustCompile(`"[^"]*"|[\w./-]*\d[\w./-]*`)

// General returns a message without its names and numbers.
func General(message string) string { return particular.ReplaceAllString(message, "_") }
