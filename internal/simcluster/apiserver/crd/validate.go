package crd

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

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
	case hasStatus && v.status != nil && (correlated == nil || !v.changesAreValid(status, old["status"])):
		var path *field.Path
		if kubernetes.CustomStatusErrorsHaveWholePaths() {
			path = field.NewPath("status")
		}
		errs = validateSchema(path, status, old["status"], v.status, correlated.Key("status"))
	}
	errs = append(errs, v.validateScale(object, statusOnly)...)
	written := object
	if statusOnly {
		written = map[string]any{"status": status}
	}
	if duplicates := listtype.ValidateListSetsAndMaps(nil, v.structural, written); len(duplicates) > 0 &&
		len(listtype.ValidateListSetsAndMaps(nil, v.structural, old)) == 0 {
		errs = append(errs, duplicates...)
	}
	errs = append(errs, v.validateRules(ctx, object, old, correlated, errs)...)
	// The validators walk maps, so their order changes from run to run.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// changesAreValid judges only the fields of a status that differ from the old one's,
// which is all that ratcheting leaves to judge. It is false if that cannot be done.
func (v *Version) changesAreValid(status, old any) bool {
	rules := ptr.Deref(v.structural.Properties["status"].ValueValidation, structural.ValueValidation{})
	fields, ok := status.(tree.Map)
	if !ok || !reflect.DeepEqual(rules, structural.ValueValidation{Required: rules.Required}) {
		return false
	}
	changed := maps.Clone(fields)
	maps.DeleteFunc(changed, func(name string, value any) bool {
		return value != nil && tree.Equal(value, tree.Get(old, name)) && !slices.Contains(rules.Required, name)
	})
	return len(validation.ValidateCustomResource(nil, changed, v.status)) == 0
}

func validateSchema(path *field.Path, value, old any, validator validation.SchemaValidator, correlated *common.CorrelatedObject) field.ErrorList {
	// Ratcheting only forgives, and is slow.
	if errs := validation.ValidateCustomResource(path, value, validator); len(errs) == 0 || correlated == nil {
		return errs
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
