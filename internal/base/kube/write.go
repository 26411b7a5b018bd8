package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Verb is what a request asks of the API server.
type Verb string

// The verbs. A server-side apply is a Patch, and a deletecollection is one
// Delete for each object.
const (
	Get    Verb = "get"
	List   Verb = "list"
	Watch  Verb = "watch"
	Create Verb = "create"
	Update Verb = "update"
	Patch  Verb = "patch"
	Delete Verb = "delete"
)

// Request says who asked for a write, and to what.
type Request struct {
	Actor string
	Verb  Verb
	// Subresource is "status", "scale", "binding", "eviction" or empty.
	Subresource string
	Key         Key
}

// Write is one change to the store. Dry runs and no-op updates make none.
type Write struct {
	Request
	// ResourceVersion is the one that the change took.
	ResourceVersion uint64
	// Before is nil for a create, and After is nil once the object is gone. A
	// graceful delete is two writes: one sets deletionTimestamp, one removes.
	Before, After Object
}

// Object returns the object as the write left it, or as it last was.
func (w Write) Object() Object {
	if w.After != nil {
		return w.After
	}
	return w.Before
}

// Refusal is a write that the API server answered with an error.
type Refusal struct {
	Request
	Status metav1.Status
}

// Observer is told what happens in a simulated cluster, in order. Its methods
// may run under the store's lock, so they must not call the API server.
type Observer interface {
	Wrote(Write)
	Refused(Refusal)
	// Unmodelled names something that actor needed and the simulator lacks.
	Unmodelled(actor, what string)
}

type actorKey struct{}

// WithActor names who makes the requests that carry ctx.
func WithActor(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns the name given to WithActor, or "".
func ActorOf(ctx context.Context) string {
	actor, _ := ctx.Value(actorKey{}).(string)
	return actor
}
