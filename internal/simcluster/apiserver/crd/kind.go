package crd

import (
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

type definition = apiextensionsv1.CustomResourceDefinition

// Kind describes CustomResourceDefinition as a built-in kind.
var Kind = kinds.Kind{
	GroupVersionKind:     GroupKind.WithVersion("v1"),
	Resource:             "customresourcedefinitions",
	ShortNames:           []string{"crd", "crds"},
	Categories:           []string{"api-extensions"},
	Status:               true,
	NeedsResourceVersion: true,
	Default: func(o kube.Object) {
		apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(o.(*definition))
	},
	Prepare: func(o, old kube.Object) {
		before, _ := old.(*definition)
		Establish(o.(*definition), before)
	},
	Validate: func(o, old kube.Object) field.ErrorList {
		if _, errs := Compile(o.(*definition)); len(errs) > 0 || old == nil {
			return errs
		}
		return ValidateReplacement(o.(*definition), old.(*definition))
	},
	ValidateStatus: func(o, _ kube.Object) field.ErrorList { return validateStoredVersions(o.(*definition)) },
	NewGeneration: func(o, old kube.Object) bool {
		return !equality.Semantic.DeepEqual(&o.(*definition).Spec, &old.(*definition).Spec)
	},
}

// Establish gives a definition the status that a real server's controllers
// give it a moment after the write. On a create, old is nil.
func Establish(crd, old *apiextensionsv1.CustomResourceDefinition) {
	if old != nil {
		crd.Status = *old.Status.DeepCopy()
	} else {
		now := metav1.NewTime(time.Now().Truncate(time.Second))
		crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{Conditions: []apiextensionsv1.CustomResourceDefinitionCondition{{
			Type: apiextensionsv1.NamesAccepted, Status: apiextensionsv1.ConditionTrue, LastTransitionTime: now,
			Reason: "NoConflicts", Message: "no conflicts found",
		}, {
			Type: apiextensionsv1.Established, Status: apiextensionsv1.ConditionTrue, LastTransitionTime: now,
			Reason: "InitialNamesAccepted", Message: "the initial names have been accepted",
		}}}
	}
	crd.Status.AcceptedNames = crd.Spec.Names
	crd.Status.StoredVersions = storedVersions(crd.Status.StoredVersions, &crd.Spec)
}

func storedVersions(before []string, spec *apiextensionsv1.CustomResourceDefinitionSpec) []string {
	for _, v := range spec.Versions {
		if v.Storage && !slices.Contains(before, v.Name) {
			return append(before, v.Name)
		}
	}
	return before
}

// ValidateReplacement judges whether an established crd may take old's place.
func ValidateReplacement(crd, old *apiextensionsv1.CustomResourceDefinition) field.ErrorList {
	spec := field.NewPath("spec")
	return slices.Concat(
		apivalidation.ValidateImmutableField(crd.Spec.Scope, old.Spec.Scope, spec.Child("scope")),
		apivalidation.ValidateImmutableField(crd.Spec.Names.Kind, old.Spec.Names.Kind, spec.Child("names", "kind")),
		validateStoredVersions(crd))
}

func validateStoredVersions(crd *definition) (errs field.ErrorList) {
	path := field.NewPath("status", "storedVersions")
	for i, stored := range crd.Status.StoredVersions {
		if !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == stored }) {
			errs = append(errs, field.Invalid(path.Index(i), stored, "must appear in spec.versions"))
		}
	}
	for _, v := range crd.Spec.Versions {
		if v.Storage && !slices.Contains(crd.Status.StoredVersions, v.Name) {
			errs = append(errs, field.Invalid(path, crd.Status.StoredVersions, "must have the storage version "+v.Name))
		}
	}
	return errs
}
