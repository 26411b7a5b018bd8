package history

import "strings"

// Request is a process's request reaching the cluster, or failing to. It is in
// the terms that a fail step uses.
type Request struct{ Actor, Verb, Resource, Name string }

func (r Request) String() string {
	return strings.TrimSpace(r.Actor + ": asks to " + r.Verb + " " + r.Resource + " " + r.Name)
}
