package garbage

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// graph follows who owns whom, so that the collector is given only the objects
// that may need it, and not every object that is written.
type graph struct {
	dependents *typed.Index[kube.Object]

	mu         sync.Mutex
	objects    map[types.UID]vertex
	namespaced map[schema.GroupKind]bool
}

type vertex struct {
	key kube.Key
	// waiting is set during a foreground deletion.
	waiting bool
}

func newGraph() *graph {
	return &graph{
		objects:    map[types.UID]vertex{},
		namespaced: map[schema.GroupKind]bool{},
		dependents: typed.NewIndex(func(o kube.Object) []string {
			var owners []string
			for _, ref := range o.GetOwnerReferences() {
				owners = append(owners, string(ref.UID))
			}
			return owners
		}),
	}
}

func (g *graph) observe(w kube.Write) []kube.Key {
	if w.Subresource == "status" && w.After != nil {
		return nil
	}
	g.dependents.Observe(w)
	g.mu.Lock()
	defer g.mu.Unlock()

	var work []kube.Key
	if w.Before != nil {
		for _, ref := range w.Before.GetOwnerReferences() {
			if owner := g.objects[ref.UID]; owner.waiting {
				work = append(work, owner.key)
			}
		}
	}
	o := w.Object()
	uid := o.GetUID()
	if w.After == nil {
		delete(g.objects, uid)
		return append(work, g.dependents.Keys(string(uid))...)
	}

	v := vertex{kube.KeyOf(o), finalizing(o, metav1.FinalizerDeleteDependents)}
	if v.waiting && !g.objects[uid].waiting {
		work = append(work, g.dependents.Keys(string(uid))...)
	}
	g.objects[uid] = v
	g.namespaced[v.key.GroupKind] = v.key.Namespace != ""
	if v.waiting || finalizing(o, metav1.FinalizerOrphanDependents) || g.hasDoubtfulOwner(o) {
		work = append(work, v.key)
	}
	return work
}

func (g *graph) hasDoubtfulOwner(o kube.Object) bool {
	for _, ref := range o.GetOwnerReferences() {
		owner, ok := g.objects[ref.UID]
		if !ok || owner.waiting || owner.key.Name != ref.Name || owner.key.Kind != ref.Kind ||
			owner.key.Namespace != "" && owner.key.Namespace != o.GetNamespace() {
			return true
		}
	}
	return false
}

// scope also knows a kind whose definition has been deleted along with its
// objects, whose dependents must still go.
func (c *Collector) scope(kind schema.GroupKind) (namespaced, served bool) {
	c.graph.mu.Lock()
	namespaced, served = c.graph.namespaced[kind]
	c.graph.mu.Unlock()
	if served {
		return namespaced, true
	}
	return c.served(kind)
}
