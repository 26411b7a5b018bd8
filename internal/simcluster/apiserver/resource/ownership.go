package resource

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// A write owns nothing in the part of an object that it cannot change.
var (
	notStatus       = excluding("status")
	notSpec         = excluding("spec")
	notSpecMetadata = excluding("spec", "metadata")
	notSpecOwners   = excluding("spec", "metadata.deletionTimestamp", "metadata.ownerReferences")
	notSpecLabels   = excluding("spec", "metadata.labels")
)

func excluding(paths ...string) fieldpath.Filter {
	set := fieldpath.NewSet()
	for _, dotted := range paths {
		var path fieldpath.Path
		for name := range strings.SplitSeq(dotted, ".") {
			path = append(path, fieldpath.PathElement{FieldName: &name})
		}
		set.Insert(path)
	}
	return fieldpath.NewExcludeSetFilter(set)
}

func (t *Type) unowned(subresource string, v kinds.Version) fieldpath.Filter {
	switch {
	case subresource != "status":
		return notStatus
	case t.Custom != nil && v.CustomStatusOwnsNoMetadata():
		return notSpecMetadata
	case t.GroupKind() == Pod:
		return notSpecOwners
	case t.GroupKind() == schema.GroupKind{Group: "apps", Kind: "Deployment"}:
		return notSpecLabels
	}
	return notSpec
}

// FieldManager returns what keeps managedFields and merges server-side applies.
func (t *Type) FieldManager(w Write) (*managedfields.FieldManager, error) {
	var ignored map[fieldpath.APIVersion]fieldpath.Filter
	if t.Status {
		ignored = map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(t.GroupVersion().String()): t.unowned(w.Subresource, w.Version)}
	}
	s := &typeScheme{t, w.Convert}
	return managedfields.NewDefaultFieldManager(t.merger(), s, s, s, t.GVK(), t.GroupVersion(), w.Subresource, ignored)
}

// typeScheme is as much of a runtime.Scheme as a field manager uses.
type typeScheme struct {
	*Type
	convert func(kube.Object, *Type) (kube.Object, error)
}

func (s *typeScheme) New(schema.GroupVersionKind) (runtime.Object, error) { return s.Type.New(), nil }

// Default leaves defaults to the server, which fills them after every patch.
func (*typeScheme) Default(runtime.Object) {}

func (s *typeScheme) ConvertToVersion(o runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	if target == s.GroupVersion() && o.GetObjectKind().GroupVersionKind() == s.GVK() {
		return o, nil
	}
	for _, t := range s.Equivalents {
		if target == t.GroupVersion() && t.Group == s.Group {
			return s.convert(o.(kube.Object), t)
		}
	}
	// This error makes the manager forget an owner whose version is gone, or
	// who wrote an Event through the other group.
	return nil, runtime.NewNotRegisteredErrForTarget(s.Resource, reflect.TypeOf(o), target)
}

func (*typeScheme) Convert(_, _, _ any) error {
	return errors.ErrUnsupported
}

func (*typeScheme) ConvertFieldLabel(_ schema.GroupVersionKind, label, _ string) (string, string, error) {
	return "", "", fmt.Errorf("field label %s: %w", label, errors.ErrUnsupported)
}
