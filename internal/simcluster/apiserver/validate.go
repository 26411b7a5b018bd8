package apiserver

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

var metadataPath = field.NewPath("metadata")

// prepare does what the kind does to an admitted object. On a create, old is nil.
func (c *call) prepare(o, old kube.Object) error {
	switch o := o.(type) {
	case *corev1.Service:
		return c.prepareService(o, old)
	case *apiextensionsv1.CustomResourceDefinition:
		if err := c.checkNamesFree(o); err != nil {
			return err
		}
	}
	if t := c.typ; t.Prepare != nil {
		t.Prepare(o, old)
	} else if old == nil && t.Status && t.GVK().Kind != "Node" {
		resource.ShareField(o, nil, "Status")
	}
	return nil
}

// validate judges a prepared object. On a create, old is nil.
func (c *call) validate(o, old kube.Object) error {
	t := c.typ
	errs, validContent := validateMetadata(t, o, old), t.Validate
	if c.Subresource == "status" && old != nil {
		validContent = t.ValidateStatus
	}
	if validContent != nil {
		errs = append(errs, validContent(o, old)...)
	}
	if len(errs) > 0 {
		return apierrors.NewInvalid(t.GroupKind(), o.GetName(), errs)
	}
	return nil
}

func validateMetadata(t *resource.Type, o, old kube.Object) (errs field.ErrorList) {
	metadata, validName := resource.Metadata(o), t.ValidName
	if validName == nil {
		validName = apivalidation.NameIsDNSSubdomain
	}
	if old == nil {
		errs = apivalidation.ValidateObjectMetaAccessor(metadata, t.Namespaced, validName, metadataPath)
	} else if before := resource.Metadata(old); !reflect.DeepEqual(metadata, before) {
		errs = append(apivalidation.ValidateObjectMetaAccessor(metadata, t.Namespaced, kinds.PathSegment, metadataPath),
			apivalidation.ValidateObjectMetaAccessorUpdate(metadata, before, metadataPath)...)
	}
	// Labels and annotations are checked in map order.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}
