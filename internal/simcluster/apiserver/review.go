package apiserver

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// isReview tells whether a type's objects are questions about a user.
func isReview(t *resource.Type) bool {
	return t.Group == authenticationv1.GroupName || t.Group == authorizationv1.GroupName
}

// serveReview answers one.
func (x *exchange) serveReview(review kube.Object) (err error) {
	switch review := review.(type) {
	case *authorizationv1.SelfSubjectAccessReview:
		review.Status, err = x.reviewAccess(x.caller(), review.Spec.ResourceAttributes, review.Spec.NonResourceAttributes)
	case *authorizationv1.SubjectAccessReview:
		review.Status, err = x.reviewSubject(review.Spec)
	case *authorizationv1.LocalSubjectAccessReview:
		review.Status, err = x.reviewSubject(review.Spec)
	case *authorizationv1.SelfSubjectRulesReview:
		review.Status = x.reviewRules(review.Spec.Namespace)
	case *authenticationv1.SelfSubjectReview:
		review.Status.UserInfo = x.user
	case *authenticationv1.TokenReview:
		review.Status = x.server.reviewToken(review.Spec)
	}
	return x.replyWritten(review, true, err)
}

func (x *exchange) reviewSubject(spec authorizationv1.SubjectAccessReviewSpec) (authorizationv1.SubjectAccessReviewStatus, error) {
	return x.reviewAccess(&user.DefaultInfo{Name: spec.User, Groups: spec.Groups}, spec.ResourceAttributes, spec.NonResourceAttributes)
}

func (x *exchange) reviewAccess(
	u user.Info, object *authorizationv1.ResourceAttributes, path *authorizationv1.NonResourceAttributes,
) (status authorizationv1.SubjectAccessReviewStatus, err error) {
	var r rbac.Request
	switch {
	case (object == nil) == (path == nil):
		return status, apierrors.NewInvalid(x.Key.GroupKind, "", field.ErrorList{
			field.Invalid(field.NewPath("spec", "resourceAttributes"), nil, "exactly one of nonResourceAttributes or resourceAttributes must be specified"),
		})
	case object != nil:
		r = rbac.Request{
			User: u, Verb: object.Verb, ResourceRequest: true,
			APIGroup: object.Group, Resource: object.Resource, Subresource: object.Subresource, Namespace: object.Namespace, Name: object.Name,
		}
	default:
		r = rbac.Request{User: u, Verb: path.Verb, Path: path.Path}
	}
	status.Allowed = x.server.policy().Allows(r)
	return status, nil
}

func (x *exchange) reviewRules(namespace string) (status authorizationv1.SubjectRulesReviewStatus) {
	for _, rule := range x.server.policy().RulesFor(x.caller(), namespace) {
		if len(rule.NonResourceURLs) > 0 {
			status.NonResourceRules = append(status.NonResourceRules, authorizationv1.NonResourceRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
			continue
		}
		status.ResourceRules = append(status.ResourceRules, authorizationv1.ResourceRule{
			Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames,
		})
	}
	return status
}
