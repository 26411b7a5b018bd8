// Package webhook defaults and validates GroupSets, where the CRD's schema
// cannot.
package webhook

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// +kubebuilder:webhook:name=default.reference.rollcheck.dev,mutating=true,path=/mutate-reference-rollcheck-dev-v1alpha1-groupset,groups=reference.rollcheck.dev,versions=v1alpha1,resources=groupsets,verbs=create;update,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,serviceName=groupset-operator,serviceNamespace=groupset-system
// +kubebuilder:webhook:name=validate.reference.rollcheck.dev,mutating=false,path=/validate-reference-rollcheck-dev-v1alpha1-groupset,groups=reference.rollcheck.dev,versions=v1alpha1,resources=groupsets,verbs=create;update,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,serviceName=groupset-operator,serviceNamespace=groupset-system
// +kubebuilder:webhookconfiguration:mutating=true,name=groupset-operator
// +kubebuilder:webhookconfiguration:mutating=false,name=groupset-operator

// Webhook is the mutating and the validating webhook for GroupSets.
type Webhook struct {
	// DefaultStart is given to roles with no start policy. It is empty in the
	// releases whose API lacks that field.
	DefaultStart v1alpha1.StartPolicy
}

// SetupWithManager serves both webhooks from mgr's server.
func (w Webhook) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &v1alpha1.GroupSet{}).WithDefaulter(w).WithValidator(w).Complete()
}

// Default runs on every write, so a set gains a new release's defaults at some
// unrelated edit. None of them may change its revision.
func (w Webhook) Default(_ context.Context, set *v1alpha1.GroupSet) error {
	if rollout := &set.Spec.Rollout; rollout.MaxUnavailable == nil {
		rollout.MaxUnavailable = new(int32(1))
		if rollout.MaxSurge > 0 {
			rollout.MaxUnavailable = new(int32(0))
		}
	}
	for i := range set.Spec.Roles {
		if role := &set.Spec.Roles[i]; role.Start == "" {
			role.Start = w.DefaultStart
		}
	}
	return nil
}

// ValidateCreate refuses a set whose pods could not be named or kept running.
func (Webhook) ValidateCreate(_ context.Context, set *v1alpha1.GroupSet) (admission.Warnings, error) {
	return nil, validate(set)
}

// ValidateUpdate lets an unchanged spec pass, so that a rule from a later
// release never blocks the removal of a finalizer.
func (Webhook) ValidateUpdate(_ context.Context, old, set *v1alpha1.GroupSet) (admission.Warnings, error) {
	if equality.Semantic.DeepEqual(old.Spec, set.Spec) {
		return nil, nil
	}
	return nil, validate(set)
}

// ValidateDelete allows every deletion.
func (Webhook) ValidateDelete(context.Context, *v1alpha1.GroupSet) (admission.Warnings, error) {
	return nil, nil
}

func validate(set *v1alpha1.GroupSet) error {
	var errs field.ErrorList
	for _, problem := range validation.IsDNS1123Label(set.Name) {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), set.Name, problem))
	}
	seen := map[string]bool{}
	for i := range set.Spec.Roles {
		role, path := &set.Spec.Roles[i], field.NewPath("spec", "roles").Index(i)
		if seen[role.Name] {
			errs = append(errs, field.Duplicate(path.Child("name"), role.Name))
		}
		seen[role.Name] = true
		errs = append(errs, validateMetadata(&role.Template, path.Child("template", "metadata"))...)
		errs = append(errs, validatePod(role, path.Child("template", "spec"))...)
	}
	if len(errs) > 0 {
		return apierrors.NewInvalid(v1alpha1.GroupSetKind.GroupKind(), set.Name, errs)
	}
	return nil
}

func validateMetadata(template *corev1.PodTemplateSpec, path *field.Path) field.ErrorList {
	return slices.Concat(
		metavalidation.ValidateLabels(template.Labels, path.Child("labels")),
		reservedKeys(template.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(template.Annotations, path.Child("annotations")),
		reservedKeys(template.Annotations, path.Child("annotations")),
	)
}

func reservedKeys(m map[string]string, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if strings.HasPrefix(key, v1alpha1.KeyPrefix) {
			errs = append(errs, field.Forbidden(path.Key(key), "the operator sets the keys with this prefix"))
		}
	}
	return errs
}

// validatePod leaves to the API server whatever it checks on any pod.
func validatePod(role *v1alpha1.Role, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	pod := &role.Template.Spec
	if len(pod.Containers) == 0 {
		errs = append(errs, field.Required(path.Child("containers"), ""))
	}
	if pod.RestartPolicy != "" && pod.RestartPolicy != corev1.RestartPolicyAlways {
		errs = append(errs, field.NotSupported(path.Child("restartPolicy"), pod.RestartPolicy, []corev1.RestartPolicy{corev1.RestartPolicyAlways}))
	}
	if pod.ActiveDeadlineSeconds != nil {
		errs = append(errs, field.Forbidden(path.Child("activeDeadlineSeconds"), "a group's pods run until they are replaced"))
	}
	for i, volume := range pod.Volumes {
		if slices.ContainsFunc(role.Claims, func(c v1alpha1.ClaimTemplate) bool { return c.Name == volume.Name }) {
			errs = append(errs, field.Invalid(path.Child("volumes").Index(i).Child("name"), volume.Name, "one of the role's claims has this name"))
		}
	}
	return errs
}
