package apiserver

import (
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// accessStatus returns nil unless o asks whether someone may do something.
func accessStatus(o kube.Object) *authorizationv1.SubjectAccessReviewStatus {
	switch o := o.(type) {
	case *authorizationv1.SubjectAccessReview:
		return &o.Status
	case *authorizationv1.SelfSubjectAccessReview:
		return &o.Status
	case *authorizationv1.LocalSubjectAccessReview:
		return &o.Status
	}
	return nil
}

func isAccessReview(t *resource.Type) bool { return accessStatus(t.New()) != nil }

// serveAccessReview answers as a real server with --authorization-mode=AlwaysAllow.
func (x *exchange) serveAccessReview(review kube.Object) error {
	*accessStatus(review) = authorizationv1.SubjectAccessReviewStatus{Allowed: true, Reason: "this simulated cluster allows every request"}
	return x.replyObject(http.StatusCreated, review)
}
