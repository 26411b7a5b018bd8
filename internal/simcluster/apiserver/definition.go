package apiserver

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// cleanupFinalizer keeps a deleted definition until its last object is gone.
const cleanupFinalizer = apiextensionsv1.CustomResourceCleanupFinalizer

// checkNamesFree refuses a definition of a kind or a resource that is served
// already. A real server would store it, and never establish it.
func (c *call) checkNamesFree(d *apiextensionsv1.CustomResourceDefinition) error {
	types := c.server.types.Load()
	for _, t := range types.All() {
		mine := t.Custom != nil && t.Custom.Definition == types.Definition(d.Name)
		if !mine && t.Group == d.Spec.Group && (t.GVK().Kind == d.Spec.Names.Kind || t.Resource == d.Spec.Names.Plural) {
			return c.server.notModelled(c.ctx, fmt.Sprintf("definitions whose names conflict (%s with %s)", d.Name, t.GroupResource()))
		}
	}
	return nil
}

// dyingDefinition returns t's definition if that is being deleted, or else nil.
func (s *Server) dyingDefinition(t *resource.Type) kube.Object {
	if t.Custom == nil {
		return nil
	}
	o := s.Get(kube.Key{GroupKind: crd.GroupKind, Name: t.GroupResource().String()})
	if o == nil || o.GetDeletionTimestamp() == nil {
		return nil
	}
	return o
}

func (c *call) checkDefinitionLives() error {
	if c.server.dyingDefinition(c.typ) == nil {
		return nil
	}
	return apierrors.NewForbidden(c.typ.GroupResource(), c.Key.Name, errors.New("create not allowed while custom resource definition is terminating"))
}

// emptyDefinition deletes the objects of the definition that c has deleted.
func (c *call) emptyDefinition() error {
	types := c.server.types.Load()
	definition := types.Definition(c.Key.Name)
	if definition == nil {
		return nil
	}
	for _, o := range c.server.List(definition.GroupKind(), "") {
		if _, _, err := c.derive(kube.Delete, kube.KeyOf(o), "").delete(metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return c.releaseDefinition(types.ForKind(definition.GroupKind()))
}

// releaseDefinition lets t's definition go, if it is dying and has no objects.
func (c *call) releaseDefinition(t *resource.Type) error {
	definition := c.server.dyingDefinition(t)
	if definition == nil || len(c.server.List(t.GroupKind(), "")) > 0 {
		return nil
	}
	_, _, err := c.derive(kube.Update, kube.KeyOf(definition), "").update(func(_ *resource.Type, old kube.Object) (kube.Object, error) {
		o := resource.Copy(old)
		o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == cleanupFinalizer }))
		return o, nil
	}, false)
	return err
}
