package kinds

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// rules are the funcs of a Kind, for its own type and for any version. On a
// create, old is nil. Any may be nil.
type rules[T any] struct {
	validName      func(v Version) func(name string, prefix bool) []string
	defaults       func(o *T, v Version)
	hide           func(o *T, metadataOnly bool)
	prepare        func(o, old *T, v Version)
	prepareStatus  func(o, old *T, v Version)
	validate       func(c *checker, o, old *T)
	validateStatus func(c *checker, o, old *T)
	// generation returns the part of an object whose change makes a new generation.
	generation      func(o *T) any
	generationSince feature
	fields          func(o *T) fields.Set
	fieldsSince     feature
}

func (r rules[T]) bind(k *Kind, v Version) {
	typed := func(o kube.Object) *T {
		if o == nil {
			return nil
		}
		return any(o).(*T)
	}
	preparer := func(prepare func(o, old *T, v Version)) func(o, old kube.Object) {
		return func(o, old kube.Object) {
			dropDisabled(typed(o), typed(old), v)
			if prepare != nil {
				prepare(typed(o), typed(old), v)
			}
		}
	}
	validator := func(validate func(c *checker, o, old *T)) func(o, old kube.Object) field.ErrorList {
		if validate == nil {
			return nil
		}
		return func(o, old kube.Object) field.ErrorList {
			c := checker{Version: v}
			validate(&c, typed(o), typed(old))
			return c.errs
		}
	}

	k.Default = func(o kube.Object) {
		dropUnknown(typed(o), v)
		if r.defaults != nil {
			r.defaults(typed(o), v)
		}
	}
	k.DropUnknown = func(o map[string]any) []string { return routesFor(reflect.TypeFor[T](), v).unknown.cut("", o) }
	prepare := preparer(r.prepare)
	k.Prepare = func(o, old kube.Object) {
		for _, spec := range PodSpecs(o) {
			closeGates(spec, PodSpecs(old), v)
		}
		prepare(o, old)
	}
	k.PrepareStatus = preparer(r.prepareStatus)
	k.Validate, k.ValidateStatus = validator(r.validate), validator(r.validateStatus)
	if r.hide != nil {
		k.Hide = func(o kube.Object, metadataOnly bool) { r.hide(typed(o), metadataOnly) }
	}
	if r.validName != nil {
		k.ValidName = r.validName(v)
	}
	if r.generation != nil && v.has(r.generationSince) {
		k.NewGeneration = func(o, old kube.Object) bool { return !same(r.generation(typed(o)), r.generation(typed(old))) }
	}
	if r.fields != nil && v.has(r.fieldsSince) {
		k.Fields = func(o kube.Object) fields.Set { return r.fields(typed(o)) }
	}
}

// same compares by meaning: 1000m is 1, and an empty list is no list.
func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }

// fill gives an unset field its default.
func fill[T comparable](field *T, value T) {
	var unset T
	if *field == unset {
		*field = value
	}
}

// fillPtr gives an unset optional field its default.
func fillPtr[T any](field **T, value T) {
	if *field == nil {
		*field = new(value)
	}
}

func labelName(Version) func(string, bool) []string { return apivalidation.NameIsDNSLabel }

func pathSegmentName(Version) func(string, bool) []string { return PathSegment }

// PathSegment allows any name that can stand in a URL.
func PathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
