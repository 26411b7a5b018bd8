package apiserver

import (
	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
)

// rescale applies an edit to the Scale of old, and returns the new Scale.
func (c *call) rescale(entry *store.Entry, old kube.Object, propose edit) (kube.Object, error) {
	before, err := c.typ.ScaleOf(old)
	if err != nil {
		return nil, err
	}
	owners := c.typ.ScaleOwners(old)
	if before.ManagedFields, err = owners.ToSubresource(); err != nil {
		return nil, err
	}
	proposed, err := propose(resource.Scale, before)
	if err != nil {
		return nil, err
	}
	review := c.review(admissionv1.Update, resource.Scale, proposed, before)
	if err := c.admit(review); err != nil {
		return nil, err
	}
	scale := review.Object.(*autoscalingv1.Scale)
	if errs := apivalidation.ValidateNonnegativeField(int64(scale.Spec.Replicas), field.NewPath("spec", "replicas")); len(errs) > 0 && c.typ.Custom == nil {
		return nil, apierrors.NewInvalid(resource.Scale.GroupKind(), scale.Name, errs)
	}

	o := resource.Copy(old)
	if scale.ResourceVersion != "" {
		o.SetResourceVersion(scale.ResourceVersion)
	}
	if err := c.typ.SetReplicas(o, scale.Spec.Replicas); err != nil {
		return nil, err
	}
	managed, err := owners.ToParent(scale.ManagedFields)
	if err != nil {
		return nil, err
	}
	o.SetManagedFields(managed)
	if o, err = c.prepareUpdate(o, old); err != nil {
		return nil, err
	}
	if o, err = c.commit(entry, o); err != nil {
		return nil, err
	}
	return c.typ.ScaleOf(o)
}
