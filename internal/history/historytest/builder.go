// Package historytest builds histories by hand, for tests of what reads them. No cluster
// runs: a history has exactly the writes that a test puts into it.
package historytest

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Kubernetes is the actor for whatever a built-in controller or a kubelet would write.
const Kubernetes = "kubernetes"

// Builder appends to a history. Each event comes a millisecond after the last.
type Builder struct {
	events          history.History
	now             time.Duration
	stored          map[kube.Key]kube.Object
	resourceVersion uint64
	steps           int
	release         string
}

// New starts a history with the nodes node-a and node-b.
func New() *Builder {
	b := &Builder{stored: map[kube.Key]kube.Object{}}
	for _, name := range []string{"node-a", "node-b"} {
		b.Put(Kubernetes, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	return b
}

// History returns the events so far.
func (b *Builder) History() history.History { return b.events }

// Record appends any fact.
func (b *Builder) Record(fact history.Fact) {
	b.Wait(time.Millisecond)
	b.events = append(b.events, history.Event{At: b.now, Fact: fact})
}

// Wait lets time pass.
func (b *Builder) Wait(d time.Duration) { b.now += d }

// Step begins the scenario's next step.
func (b *Builder) Step(text string) {
	b.steps++
	b.Record(history.Step{Number: b.steps, Text: text})
}

// Release is the step that installs a release, and starts its process.
func (b *Builder) Release(name string) {
	b.release = name
	b.Step("release " + name)
	b.Record(history.Setting{Release: name})
	b.Record(history.Started{Actor: b.Operator(), Release: name})
}

// Operator is the actor for the writes of the current release.
func (b *Builder) Operator() string { return history.Operator(b.release, 1) }

// Rest has the cluster settle, with no fault in force.
func (b *Builder) Rest() {
	b.Wait(20 * time.Minute)
	b.Record(history.Settled{Quiet: true, Clean: true})
}

// Hear has the operator catch up on a resource, and begin a reconcile.
func (b *Builder) Hear(resource string) {
	b.Record(history.Delivery{Actor: b.Operator(), Resource: resource, ResourceVersion: b.resourceVersion})
	b.Record(history.Reconcile{Actor: b.Operator()})
}

// Put creates an object, or replaces the one of its name. It returns what is stored.
func (b *Builder) Put(actor string, o kube.Object) kube.Object { return b.put(actor, "", o) }

// PutStatus is Put through the status subresource.
func (b *Builder) PutStatus(actor string, o kube.Object) { b.put(actor, "status", o) }

func (b *Builder) put(actor, subresource string, o kube.Object) kube.Object {
	o = copyOf(o)
	key, verb := kube.KeyOf(o), kube.Update
	if before := b.stored[key]; before != nil {
		o.SetUID(before.GetUID())
	} else {
		verb = kube.Create
		o.SetUID(types.UID(fmt.Sprint("uid-", b.resourceVersion)))
	}
	b.write(kube.Request{Actor: actor, Verb: verb, Subresource: subresource, Key: key}, o)
	return o
}

// PutScale is Put through the scale subresource.
func (b *Builder) PutScale(actor string, o kube.Object) { b.put(actor, "scale", o) }

// Delete removes an object at once, with no grace period. It must exist.
func (b *Builder) Delete(actor string, o kube.Object) {
	key := kube.KeyOf(copyOf(o))
	if b.stored[key] == nil {
		panic(fmt.Sprint("there is no ", key, " to delete"))
	}
	b.write(kube.Request{Actor: actor, Verb: kube.Delete, Key: key}, nil)
}

func (b *Builder) write(request kube.Request, after kube.Object) {
	b.resourceVersion++
	b.Record(history.Write{Write: kube.Write{Request: request, ResourceVersion: b.resourceVersion, Before: b.stored[request.Key], After: after}})
	b.stored[request.Key] = after
}

// Refuse has the API server turn down the creation of an object.
func (b *Builder) Refuse(actor string, o kube.Object, status metav1.Status) {
	b.Record(history.Refusal{Request: kube.Request{Actor: actor, Verb: kube.Create, Key: kube.KeyOf(copyOf(o))}, Status: status})
}

// Get returns a copy of the stored object of another's kind and name, or nil.
func Get[T kube.Object](b *Builder, like T) (stored T) {
	if o := b.stored[kube.KeyOf(copyOf(like))]; o != nil {
		stored, _ = copyOf(o).(T)
	}
	return stored
}

// copyOf gives a built-in object its kind, as a stored one has.
func copyOf(o kube.Object) kube.Object {
	o, _ = o.DeepCopyObject().(kube.Object)
	if kinds, _, err := scheme.Scheme.ObjectKinds(o); err == nil {
		o.GetObjectKind().SetGroupVersionKind(kinds[0])
	}
	return o
}

// Meta returns the metadata of an object in the default namespace. The first of its
// owners, which must be stored objects, is its controller.
func Meta(name string, owners ...kube.Object) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
	for i, owner := range owners {
		ref := metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())
		ref.Controller = new(i == 0)
		meta.OwnerReferences = append(meta.OwnerReferences, *ref)
	}
	return meta
}
