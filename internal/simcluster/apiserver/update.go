package apiserver

import (
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
)

// An edit proposes a new object of type t, defaulted and with its fields owned,
// to replace old. It may run more than once, and must not modify old, which is
// nil if the edit is to create the object.
type edit func(t *resource.Type, old kube.Object) (kube.Object, error)

// replaceWith is the edit of a PUT.
func (c *call) replaceWith(sent kube.Object) edit {
	c.sentUID = sent.GetUID()
	return func(t *resource.Type, old kube.Object) (kube.Object, error) {
		if old != nil {
			if err := c.checkUID(old.GetUID()); err != nil {
				return nil, err
			}
		}
		o := resource.ShallowCopy(sent)
		if c.Subresource != "status" {
			// Admission edits it in place, and the next attempt must not see that.
			o = resource.Copy(sent)
		}
		if err := c.place(o); err != nil {
			return nil, err
		}
		c.own(t, o, old)
		return o, nil
	}
}

func (c *call) checkUID(stored types.UID) error {
	if c.sentUID != "" && c.sentUID != stored {
		return c.conflict("Precondition failed: UID in precondition: %s, UID in object meta: %s", c.sentUID, stored)
	}
	return nil
}

// update applies an edit to the object, or to its subresource. With mayCreate,
// an object that is missing is created.
func (c *call) update(propose edit, mayCreate bool) (o kube.Object, created bool, err error) {
	o, err = retry(c, func(entry *store.Entry) (kube.Object, error) {
		created = entry == nil
		if created {
			mayCreate := mayCreate && (c.Subresource == "" || c.typ.CreateOnUpdate)
			if err := c.checkUID(""); err != nil && (mayCreate || !c.server.Version().MissingBeatsPrecondition()) {
				return nil, err
			}
			if !mayCreate {
				return nil, c.notFound()
			}
			o, err := propose(c.typ, nil)
			if err != nil {
				return nil, err
			}
			o.SetResourceVersion("")
			return c.insert(o)
		}
		old, err := c.convert(entry.Object, c.typ)
		if err != nil {
			return nil, err
		}
		if c.Subresource == "scale" {
			return c.rescale(entry, old, propose)
		}
		return c.replace(entry, old, propose)
	})
	return o, created, err
}

func (c *call) replace(entry *store.Entry, old kube.Object, propose edit) (kube.Object, error) {
	o, err := propose(c.typ, old)
	if err != nil {
		return nil, err
	}
	review := c.review(admissionv1.Update, c.typ, o, old)
	err = c.server.webhooks.Load().Mutate(c.ctx, review, func() error {
		if c.Subresource == "" {
			c.server.plugins.Update(review.Object, old)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.checkGrant(review.Object, old); err != nil {
		return nil, err
	}
	if review.Object, err = c.prepareUpdate(review.Object, old); err != nil {
		return nil, err
	}
	if err := c.server.plugins.ValidateUpdate(c.typ.GroupResource(), review.Object, old); err != nil {
		return nil, err
	}
	if err := c.approve(review); err != nil {
		return nil, err
	}
	o = review.Object
	if old.GetDeletionTimestamp() != nil && !lingers(o) {
		_, err := c.drop(entry)
		return o, err
	}
	return c.commit(entry, o)
}

// prepareUpdate returns the valid object that results from writing o over old.
func (c *call) prepareUpdate(o, old kube.Object) (kube.Object, error) {
	t := c.typ
	switch version := o.GetResourceVersion(); {
	case version == "" && t.NeedsResourceVersion:
		return nil, apierrors.NewInvalid(schema.GroupKind{Group: t.Group, Kind: t.Resource}, o.GetName(), field.ErrorList{
			field.Invalid(metadataPath.Child("resourceVersion"), 0, "must be specified for an update"),
		})
	case version == "":
		o.SetResourceVersion(old.GetResourceVersion())
	case version != old.GetResourceVersion():
		return nil, c.modified()
	}
	o.SetGeneration(old.GetGeneration())
	c.dropRepeatedOwners(o)
	switch c.Subresource {
	case "status":
		o = keepAllButStatus(o, old)
		if t.PrepareStatus != nil {
			t.PrepareStatus(o, old)
		}
	case "finalize":
		t.CopyStatus(o, old)
	default:
		if t.Status {
			t.CopyStatus(o, old)
		}
		if err := c.prepare(o, old); err != nil {
			return nil, err
		}
		if resource.SameSpec(o, old) {
			// It is compared several times more, and what is shared compares at once.
			resource.ShareField(o, old, "Spec")
		}
		if t.NewGeneration != nil && t.NewGeneration(o, old) {
			o.SetGeneration(old.GetGeneration() + 1)
		}
	}
	keepSystemFields(o, old)
	return o, c.validate(o, old)
}

// keepAllButStatus undoes what a write to the status subresource may not do.
// For a built-in kind, that leaves most changes to metadata standing.
func keepAllButStatus(o, old kube.Object) kube.Object {
	if sent, ok := o.(*unstructured.Unstructured); ok {
		kept := resource.ShallowCopy(old)
		resource.ShareField(kept, sent, "Status")
		resource.CopyManagedFields(kept, sent)
		return kept
	}
	resource.ShareField(o, old, "Spec")
	switch o.GetObjectKind().GroupVersionKind().Kind {
	case "Pod":
		o.SetOwnerReferences(old.GetOwnerReferences())
		o.SetDeletionTimestamp(nil)
	case "Deployment":
		o.SetLabels(old.GetLabels())
	}
	return o
}

// keepSystemFields fills in the server's metadata where a client may omit it.
func keepSystemFields(o, old kube.Object) {
	if o.GetUID() == "" {
		o.SetUID(old.GetUID())
	}
	o.SetCreationTimestamp(old.GetCreationTimestamp())
	if at := old.GetDeletionTimestamp(); at != nil {
		o.SetDeletionTimestamp(at)
	}
	if o.GetDeletionGracePeriodSeconds() == nil {
		o.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
}
