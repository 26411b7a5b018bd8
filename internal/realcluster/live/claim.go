package live

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// writeLimit outlasts an API server's own limit for a request.
const writeLimit = 70 * time.Second

// attempt is a write request that has no answer yet. A watch does not say who
// wrote, and may be quicker than the answer, so events wait for attempts.
type attempt struct {
	kube.Request
	// before is the object as it was known when the request was sent.
	before kube.Object
	done   chan struct{}
}

// claim says who made a write that a feed has yet to show.
type claim struct {
	kube.Request
	// resource version, and object if it is whole, are what the answer said was stored.
	resourceVersion uint64
	object          kube.Object
	// Other answers tell only what sort of write it was, and to which object.
	is  func(history.Write) bool
	uid types.UID
}

func (f *feed) begin(request kube.Request) *attempt {
	f.mu.Lock()
	defer f.mu.Unlock()
	a := &attempt{request, f.last[request.Key.Name], make(chan struct{})}
	f.attempts = append(f.attempts, a)
	return a
}

// end calls claims, if it is not nil, with the feed locked.
func (f *feed) end(a *attempt, claims func() []*claim) (made []*claim) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if claims != nil {
		made = claims()
	}
	f.claims = append(f.claims, made...)
	f.attempts = slices.DeleteFunc(f.attempts, func(o *attempt) bool { return o == a })
	close(a.done)
	return made
}

func (f *feed) awaitAttempts(name string) {
	f.mu.Lock()
	attempts := slices.Clone(f.attempts)
	f.mu.Unlock()
	for _, a := range attempts {
		if a.Key.Name == name || a.Key.Name == "" {
			<-a.done
		}
	}
}

// claimsOf reads the answer to a request that succeeded.
func (f *feed) claimsOf(a *attempt, sent, reply *unstructured.Unstructured) (claims []*claim) {
	c := &claim{Request: a.Request}
	if a.before != nil {
		c.uid = a.before.GetUID()
	}
	switch {
	case a.Verb == kube.Delete && a.Key.Name == "":
		for _, item := range items(reply.Object, "items") {
			o := &unstructured.Unstructured{Object: item}
			one := &claim{Request: a.Request, is: history.Write.Removes, uid: o.GetUID()}
			one.Key.Name = o.GetName()
			claims = append(claims, one)
		}
		return claims
	case a.Subresource == "binding":
		c.Verb, c.is = kube.Update, binds
	case a.Verb != kube.Delete && a.Subresource != "eviction":
		return f.claimUpdate(c, sent, reply)
	case a.before == nil || a.before.GetDeletionTimestamp() == nil:
		c.Verb, c.is = kube.Delete, history.Write.Removes
	case lingers(reply):
		return nil
	default:
		c.Verb, c.is = kube.Delete, ends
	}
	if uid := reply.GetUID(); uid != "" {
		c.uid = uid
	}
	return []*claim{c}
}

func (f *feed) claimUpdate(c *claim, sent, reply *unstructured.Unstructured) []*claim {
	c.Key.Name, c.uid = reply.GetName(), reply.GetUID()
	switch last := f.last[c.Key.Name]; {
	case reply.GetDeletionTimestamp() != nil && !lingers(reply) && c.Key.GroupKind != namespaceKind:
		// It took the last finalizer away, and so the object.
		c.is = ends
	case reply.GetResourceVersion() == sent.GetResourceVersion(), last != nil && revisionOf(last) >= revisionOf(reply):
		return nil
	case reply.GetKind() == c.Key.Kind:
		c.object, _ = stored(reply) // If it cannot be read, the feed will say so.
		fallthrough
	default:
		c.resourceVersion = revisionOf(reply)
	}
	return []*claim{c}
}

// lingers tells whether something still keeps an object that is being deleted.
func lingers(o *unstructured.Unstructured) bool {
	grace := o.GetDeletionGracePeriodSeconds()
	return len(o.GetFinalizers()) > 0 || grace != nil && *grace > 0
}

func ends(w history.Write) bool { return w.After == nil }

func binds(w history.Write) bool {
	before, _ := w.Before.(*corev1.Pod)
	after, _ := w.After.(*corev1.Pod)
	return before != nil && after != nil && before.Spec.NodeName != after.Spec.NodeName
}

// claimant spends the claim to a write, and those that it shows to be out of date.
func (f *feed) claimant(w kube.Write) (request kube.Request, claimed bool) {
	name, uid := w.Object().GetName(), w.Object().GetUID()
	f.claims = slices.DeleteFunc(f.claims, func(c *claim) bool {
		if c.Key.Name != name {
			return false
		}
		about := c.uid == "" || c.uid == uid
		matches := c.resourceVersion == w.ResourceVersion || c.is != nil && about && c.is(history.Write{Write: w})
		if matches && !claimed {
			request, claimed = c.Request, true
		}
		return matches || c.is == nil && c.resourceVersion < w.ResourceVersion || about && w.After == nil
	})
	return request, claimed
}

// missed returns the claimed writes that a broken watch has passed over.
func (f *feed) missed(name string, resourceVersion uint64) (missed []*claim) {
	for _, c := range f.claims {
		if c.Key.Name == name && c.object != nil && c.resourceVersion < resourceVersion {
			missed = append(missed, c)
		}
	}
	slices.SortFunc(missed, func(a, b *claim) int { return int(a.resourceVersion) - int(b.resourceVersion) })
	return missed
}

// await returns once the feed has shown the claimed writes.
func (f *feed) await(ctx context.Context, claims []*claim) {
	// A claim that is never spent was to a write that another made first.
	const patience = 5 * time.Second
	for limit := time.After(patience); ; {
		f.mu.Lock()
		changed := f.changed
		waiting := slices.ContainsFunc(claims, func(c *claim) bool { return slices.Contains(f.claims, c) })
		f.mu.Unlock()
		if !waiting {
			return
		}
		select {
		case <-changed:
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}
