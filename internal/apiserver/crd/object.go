package crd

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/rollcheck/rollcheck/internal/kinds"
	"github.com/rollcheck/rollcheck/internal/kube"
)

// The minor versions from which these features are on by default, by the
// feature gate reference: CRDValidationRatcheting, CustomResourceFieldSelectors.
const (
	ratchetingSince       = 30
	selectableFieldsSince = 31
)

// Kind describes the objects of v, as that Kubernetes version treats them.
func (v *Version) Kind(kubernetes kinds.Version) kinds.Kind {
	spec := v.Definition.Spec
	k := kinds.Kind{
		GroupVersionKind:     v.Definition.GroupKind().WithVersion(v.Name),
		Resource:             spec.Names.Plural,
		ShortNames:           spec.Names.ShortNames,
		Categories:           spec.Names.Categories,
		Namespaced:           spec.Scope == apiextensionsv1.NamespaceScoped,
		Status:               v.HasStatus(),
		Scale:                v.Scale() != nil,
		NeedsResourceVersion: true,
		Default: func(o kube.Object) {
			v.prune(content(o), false)
			defaulting.Default(content(o), v.structural)
		},
		Validate: func(o, old kube.Object) field.ErrorList {
			return v.validate(content(o), content(old), false, kubernetes)
		},
		ValidateStatus: func(o, old kube.Object) field.ErrorList {
			return v.validate(content(o), content(old), true, kubernetes)
		},
		NewGeneration: func(o, old kube.Object) bool { return !SameBeyondMetadata(content(o), content(old)) },
	}
	if kubernetes.AtLeast(selectableFieldsSince) && len(v.SelectableFields) > 0 {
		k.Fields = v.fields
	}
	return k
}

func content(o kube.Object) map[string]any {
	if o == nil {
		return nil
	}
	return o.(*unstructured.Unstructured).Object
}

// SameBeyondMetadata tells whether two objects differ in metadata at most.
func SameBeyondMetadata(a, b map[string]any) bool {
	for key, value := range a {
		if other, ok := b[key]; key != "metadata" && (!ok || !reflect.DeepEqual(value, other)) {
			return false
		}
	}
	return len(a) == len(b)
}

// Coerce drops what the schema does not know and normalises metadata, that of
// embedded resources too. It returns the paths of the dropped fields.
func (v *Version) Coerce(u *unstructured.Unstructured) (unknown []string, err error) {
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(u.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, err
	}
	unknown = append(unknown, v.prune(u.Object, true)...)
	fieldErr, embedded := objectmeta.CoerceWithOptions(nil, u.Object, v.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if fieldErr != nil {
		return nil, fieldErr
	}
	if found {
		err = objectmeta.SetObjectMeta(u.Object, meta)
	}
	return append(unknown, embedded...), err
}

func (v *Version) prune(object map[string]any, track bool) []string {
	unknown := pruning.PruneWithOptions(object, v.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: track})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	return unknown
}

// validate judges a write. With ratcheting, a value that the write leaves as it
// was may break the schema, as it does once a new release tightens it.
func (v *Version) validate(object, old map[string]any, statusOnly bool, kubernetes kinds.Version) (errs field.ErrorList) {
	ctx := context.Background()
	var correlated *common.CorrelatedObject
	if old != nil && kubernetes.AtLeast(ratchetingSince) {
		correlated = common.NewCorrelatedObject(object, old, &model.Structural{Structural: v.structural})
	}
	status, hasStatus := object["status"]
	switch {
	case !statusOnly:
		errs = validateSchema(nil, object, old, v.whole, correlated)
		errs = append(errs, objectmeta.Validate(ctx, nil, object, v.structural, false)...)
	case hasStatus && v.status != nil:
		var path *field.Path
		if kubernetes.CustomStatusErrorsHaveWholePaths() {
			path = field.NewPath("status")
		}
		errs = validateSchema(path, status, old["status"], v.status, correlated.Key("status"))
	}
	errs = append(errs, v.validateScale(object, statusOnly)...)
	if duplicates := listtype.ValidateListSetsAndMaps(nil, v.structural, object); len(duplicates) > 0 &&
		len(listtype.ValidateListSetsAndMaps(nil, v.structural, old)) == 0 {
		errs = append(errs, duplicates...)
	}
	errs = append(errs, v.validateRules(ctx, object, old, correlated, errs)...)
	// The validators walk maps, so their order changes from run to run.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

func validateSchema(path *field.Path, value, old any, validator validation.SchemaValidator, correlated *common.CorrelatedObject) field.ErrorList {
	if correlated == nil {
		return validation.ValidateCustomResource(path, value, validator)
	}
	return validation.ValidateCustomResourceUpdate(path, value, old, validator, validation.WithRatcheting(correlated))
}

// unsafeForRules are the errors that void the bounds on which the cost
// estimates of CEL rules rest.
var unsafeForRules = []field.ErrorType{
	field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
}

func (v *Version) validateRules(ctx context.Context, object, old map[string]any, correlated *common.CorrelatedObject, earlier field.ErrorList) field.ErrorList {
	if v.rules == nil {
		return nil
	}
	if slices.ContainsFunc(earlier, func(e *field.Error) bool { return slices.Contains(unsafeForRules, e.Type) }) {
		return field.ErrorList{field.Invalid(nil, nil, "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation")}
	}
	var options []cel.Option
	if correlated != nil {
		options = append(options, cel.WithRatcheting(correlated))
	}
	var before any // a nil map would count as an old object
	if old != nil {
		before = old
	}
	errs, _ := v.rules.Validate(ctx, nil, v.structural, object, before, celconfig.RuntimeCELCostBudget, options...)
	return errs
}

func (v *Version) validateScale(object map[string]any, statusOnly bool) (errs field.ErrorList) {
	scale := v.Scale()
	if scale == nil {
		return nil
	}
	paths := []string{scale.StatusReplicasPath}
	if !statusOnly {
		paths = append(paths, scale.SpecReplicasPath)
	}
	for _, path := range paths {
		if n, _, err := unstructured.NestedInt64(object, SplitPath(path)...); err != nil || n < 0 || n > math.MaxInt32 {
			errs = append(errs, field.Invalid(field.NewPath(path), n, "should be a non-negative 32-bit integer"))
		}
	}
	return errs
}

func (v *Version) fields(o kube.Object) fields.Set {
	set := fields.Set{}
	for _, f := range v.SelectableFields {
		text := ""
		if value, _, _ := unstructured.NestedFieldNoCopy(content(o), SplitPath(f.JSONPath)...); value != nil {
			text = fmt.Sprint(value)
		}
		set[strings.TrimPrefix(f.JSONPath, ".")] = text
	}
	return set
}

// SplitPath splits a definition's simple JSON path, such as ".spec.replicas".
func SplitPath(path string) []string {
	return strings.Split(strings.TrimPrefix(path, "."), ".")
}
