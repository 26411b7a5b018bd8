package live

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Guest is how to behave on a cluster that is somebody else's.
type Guest struct {
	// Ask is shown what a run would do outside its own namespaces, a line for each
	// object, before it does anything. An error ends the run.
	Ask func(changes []string) error
	// Nodes allows writes to nodes.
	Nodes bool

	approved map[kube.Key]bool
}

// askLeave asks about whatever an earlier run has not.
func (c *Cluster) askLeave() error {
	g := c.site.Guest
	if g == nil {
		return nil
	}
	var changes []string
	if g.approved == nil {
		changes = append(changes, "install namespaces called rollcheck-*, and a mutating webhook for their pods")
	}
	var keys []kube.Key
	for _, o := range c.options.Objects {
		key := kube.Key{GroupKind: kube.KeyOf(o).GroupKind, Name: o.GetName()}
		if g.approved[key] || slices.Contains(keys, key) || key.GroupKind == namespaceKind || !c.isClusterWide(key.GroupKind) {
			continue
		}
		change := fmt.Sprint("install ", key)
		if mapping, err := c.mapping(key.GroupKind); err == nil && renamed(mapping.Resource.GroupResource()) {
			change += ", as rollcheck-*-" + key.Name + " and for those namespaces only"
		} else if c.Target().Get(key) != nil {
			change = fmt.Sprint("REPLACE ", key, ", and put it back afterwards")
		}
		keys, changes = append(keys, key), append(changes, change)
	}
	if len(changes) == 0 {
		return nil
	}
	if err := g.Ask(changes); err != nil {
		return err
	}
	if g.approved == nil {
		g.approved = map[kube.Key]bool{}
	}
	for _, key := range keys {
		g.approved[key] = true
	}
	return nil
}

// isClusterWide also knows the kinds that the run has yet to define.
func (c *Cluster) isClusterWide(kind schema.GroupKind) bool {
	for _, o := range c.options.Objects {
		if d, ok := o.(*apiextensionsv1.CustomResourceDefinition); ok && d.Spec.Group == kind.Group && d.Spec.Names.Kind == kind.Kind {
			return d.Spec.Scope == apiextensionsv1.ClusterScoped
		}
	}
	mapping, err := c.mapping(kind)
	return err == nil && mapping.Scope == meta.RESTScopeRoot
}

// permit refuses what a guest has no leave to do. That may be why the operator
// then fails, so it ends the run.
func (c *Cluster) permit(call call, request kube.Request) error {
	g, key := c.site.Guest, request.Key
	var why string
	switch {
	case g == nil || key.Namespace != "" || renamed(call.GroupResource()) && key.Name != "":
		return nil
	case call.GroupResource() == nodes && !g.Nodes:
		why = "nodes are left alone without --allow-nodes"
	case request.Verb == kube.Delete && !c.ledger.made(key):
		why = "rollcheck removes only what it made"
	case call.GroupResource() != nodes && !g.approved[key]:
		why = "it is cluster-wide, and is not in the manifests or the scenario"
	default:
		return nil
	}
	text := fmt.Sprintf("on %s, %s may not %s %s: %s", c.site.Name, request.Actor, request.Verb, key, why)
	if request.Actor != history.User && request.Actor != history.Installer {
		c.breakage.giveUp(text)
	}
	return apierrors.NewForbidden(call.GroupResource(), key.Name, errors.New(why))
}
