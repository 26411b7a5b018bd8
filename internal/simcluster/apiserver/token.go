package apiserver

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/token"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
)

// serveTokenRequest issues a token for a service account.
func (x *exchange) serveTokenRequest(request *authenticationv1.TokenRequest) error {
	const defaultLifetime, shortestLifetime = 3600, 600
	spec := &request.Spec
	spec.ExpirationSeconds = cmp.Or(spec.ExpirationSeconds, new(int64(defaultLifetime)))
	if len(spec.Audiences) == 0 {
		spec.Audiences = []string{token.Issuer}
	}
	account := x.server.Get(x.Key)
	if account == nil {
		return x.notFound()
	}
	if *spec.ExpirationSeconds < shortestLifetime {
		return apierrors.NewInvalid(x.carried.GroupKind(), "", field.ErrorList{
			field.Invalid(field.NewPath("spec", "expirationSeconds"), *spec.ExpirationSeconds, "may not specify a duration less than 10 minutes"),
		})
	}
	holder := token.Holder{Namespace: x.Key.Namespace, Account: token.Reference{Name: x.Key.Name, UID: account.GetUID()}}
	if err := x.bindToken(&holder, spec.BoundObjectRef); err != nil {
		return err
	}
	issued := now()
	expires := issued.Add(seconds(*spec.ExpirationSeconds))
	claims := token.Claims{Kubernetes: holder, RegisteredClaims: jwt.RegisteredClaims{
		ID: string(x.server.random.uid()), Audience: spec.Audiences, IssuedAt: jwt.NewNumericDate(issued.Time), ExpiresAt: jwt.NewNumericDate(expires),
	}}
	request.Name, request.CreationTimestamp = x.Key.Name, issued
	request.Status = authenticationv1.TokenRequestStatus{Token: claims.Sign(), ExpirationTimestamp: metav1.NewTime(expires)}
	return x.replyObject(http.StatusCreated, request)
}

func (x *exchange) bindToken(holder *token.Holder, to *authenticationv1.BoundObjectReference) error {
	if to == nil {
		return nil
	}
	bound := &token.Reference{Name: to.Name}
	switch to.Kind {
	case "Pod":
		holder.Pod = bound
	case "Secret":
		holder.Secret = bound
	default:
		return x.server.notModelled(x.ctx, "a token that is bound to a "+to.Kind)
	}
	o := x.server.Get(kube.Key{GroupKind: schema.GroupKind{Kind: to.Kind}, Namespace: x.Key.Namespace, Name: to.Name})
	if o == nil {
		return apierrors.NewNotFound(corev1.Resource(strings.ToLower(to.Kind)+"s"), to.Name)
	}
	bound.UID = o.GetUID()
	return nil
}

func (s *Server) reviewToken(spec authenticationv1.TokenReviewSpec) (status authenticationv1.TokenReviewStatus) {
	claims, err := token.Parse(spec.Token)
	if err != nil || !s.exists(claims.Kubernetes) {
		return authenticationv1.TokenReviewStatus{Error: "invalid bearer token"}
	}
	wanted := spec.Audiences
	if len(wanted) == 0 {
		wanted = []string{token.Issuer}
	}
	status.Audiences = sets.List(sets.New(wanted...).Intersection(sets.New(claims.Audience...)))
	if len(status.Audiences) == 0 {
		return authenticationv1.TokenReviewStatus{Error: fmt.Sprintf("token audiences %q is invalid for the target audiences %q", claims.Audience, wanted)}
	}
	holder := claims.Kubernetes
	status.Authenticated = true
	status.User = authenticationv1.UserInfo{Username: claims.Subject, UID: string(holder.Account.UID), Groups: rbac.User(claims.Subject, nil).GetGroups()}
	if pod := holder.Pod; pod != nil {
		status.User.Extra = map[string]authenticationv1.ExtraValue{serviceaccount.PodNameKey: {pod.Name}, serviceaccount.PodUIDKey: {string(pod.UID)}}
	}
	return status
}

// exists tells whether each object that a token depends on is still there.
func (s *Server) exists(holder token.Holder) bool {
	for kind, ref := range map[string]*token.Reference{"ServiceAccount": &holder.Account, "Pod": holder.Pod, "Secret": holder.Secret} {
		if ref == nil {
			continue
		}
		o := s.Get(kube.Key{GroupKind: schema.GroupKind{Kind: kind}, Namespace: holder.Namespace, Name: ref.Name})
		if o == nil || o.GetUID() != cmp.Or(ref.UID, o.GetUID()) {
			return false
		}
	}
	return true
}
