package apiserver

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Replace puts the bundle in place of another, as applying it would: what the
// operator has added to an unchanged object stays. Where a real cluster would
// refuse, it does what an administrator would then do, and says so.
func (b *Bundle) Replace(ctx context.Context, t Target, old *Bundle) (remarks []string, err error) {
	for _, d := range b.definitions {
		for _, earlier := range old.definitions {
			name := sharedName(d.Object, earlier.Object)
			if key := kube.KeyOf(earlier.Object); name != "" && t.Get(key) != nil {
				remarks = append(remarks, fmt.Sprintf("the CRD %s would not be served while %s has the name %q too, so that was deleted first",
					d.Object.Name, key.Name, name))
				if err := t.Delete(ctx, key, metav1.DeleteOptions{}); err != nil {
					return remarks, fmt.Errorf("deleting %s: %w", key, err)
				}
			}
		}
		if err := t.Define(ctx, d); apierrors.IsInvalid(err) {
			remarks = append(remarks, fmt.Sprintf("the cluster refuses the CRD %s, so the one before stays: %v", d.Object.Name, err))
		} else if err != nil {
			return remarks, fmt.Errorf("installing %s: %w", kube.KeyOf(d.Object), err)
		}
	}
	for _, o := range b.objects {
		remark, err := reinstallObject(ctx, t, old, o)
		if err != nil {
			return remarks, fmt.Errorf("installing %s: %w", kube.KeyOf(o), err)
		}
		if remark != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

func reinstallObject(ctx context.Context, t Target, old *Bundle, o kube.Object) (remark string, err error) {
	key := keyIn(t, o)
	exists := t.Get(key) != nil
	// An empty Secret is a place for the operator to keep its certificate.
	secret, isSecret := o.(*corev1.Secret)
	if exists && (isSecret && len(secret.Data)+len(secret.StringData) == 0 ||
		slices.ContainsFunc(old.objects, func(earlier kube.Object) bool { return reflect.DeepEqual(earlier, o) })) {
		return "", nil
	}
	refusal := installObject(ctx, t, o)
	if !exists || !apierrors.IsInvalid(refusal) {
		return "", refusal
	}
	if err := t.Delete(ctx, key, metav1.DeleteOptions{}); err != nil {
		return "", err
	}
	why := refusal.Error()
	if cause, found := apierrors.StatusCause(refusal, metav1.CauseTypeFieldValueInvalid); found {
		why = cause.Field + " cannot change"
	}
	return fmt.Sprintf("kubectl apply would be refused for %s (%s), so it was deleted and made anew", key, why), installObject(ctx, t, o)
}

// sharedName returns a name that two definitions in one group both claim.
func sharedName(a, b *apiextensionsv1.CustomResourceDefinition) string {
	if a.Name == b.Name || a.Spec.Group != b.Spec.Group {
		return ""
	}
	names := func(n apiextensionsv1.CustomResourceDefinitionNames) []string {
		return append([]string{n.Kind, n.Plural, n.Singular}, n.ShortNames...)
	}
	for _, name := range names(a.Spec.Names) {
		if slices.Contains(names(b.Spec.Names), name) {
			return name
		}
	}
	return ""
}
