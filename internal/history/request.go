package history

import "strings"

// Request is a process's request reaching the cluster, or failing to. It is in
// the terms that a fail step uses.
type Request struct{ Actor, Verb, Resource, Name string }

func (r Request) String() string {
	return strings.TrimSpace(r.Actor + ": asks to " + r.Verb + " " + r.Resource + " " + r.Name)
}

// Denial is a process's request that RBAC refused.
type Denial struct {
	Actor, Verb string
	// Resource has its subresource, as in "pods/exec".
	Group, Resource string
	// Namespace is empty for a request to the whole cluster.
	Namespace string
	// Grants is set if the verb is allowed, but the object would grant more than the process has.
	Grants bool
	// Message is the API server's.
	Message string
}

func (d Denial) String() string { return d.Actor + ": is forbidden to " + d.Verb + " " + d.Resource }
