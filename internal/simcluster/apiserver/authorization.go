package apiserver

import (
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// Whoever reaches the server is an administrator. A request is held to RBAC only if it
// impersonates somebody, as kubectl --as does, and as an operator's do its service account.

func (s *Server) policy() rbac.Policy { return rbac.Policy{Store: s} }

// impersonated returns nil if a request is an administrator's own.
func impersonated(r *http.Request) user.Info {
	name := r.Header.Get(authenticationv1.ImpersonateUserHeader)
	if name == "" {
		return nil
	}
	return rbac.User(name, r.Header.Values(authenticationv1.ImpersonateGroupHeader))
}

// authorizeHTTP fails unless whoever a request is from may make it.
func (s *Server) authorizeHTTP(r *http.Request) error {
	u := impersonated(r)
	if u == nil {
		return nil
	}
	info, err := wire.RequestInfo(r)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return s.authorize(requestOf(info, u))
}

// requestOf is an HTTP request as RBAC sees it.
func requestOf(info *request.RequestInfo, u user.Info) rbac.Request {
	return rbac.Request{
		User: u, Verb: info.Verb, ResourceRequest: info.IsResourceRequest, Path: info.Path,
		APIGroup: info.APIGroup, Resource: info.Resource, Subresource: info.Subresource, Namespace: info.Namespace, Name: info.Name,
	}
}

func (s *Server) authorize(r rbac.Request) error {
	if s.policy().Allows(r) {
		return nil
	}
	return rbac.Forbidden(r)
}

func (c *call) caller() user.Info {
	return &user.DefaultInfo{Name: c.user.Username, Groups: c.user.Groups}
}

func (c *call) asRequest(verb kube.Verb) rbac.Request {
	return rbac.Request{
		User: c.caller(), Verb: string(verb), ResourceRequest: true,
		APIGroup: c.typ.Group, Resource: c.typ.Resource, Subresource: c.Subresource, Namespace: c.Key.Namespace, Name: c.Key.Name,
	}
}

// authorizeCreation is for an update or an apply that turns out to create its object.
func (c *call) authorizeCreation() error {
	if c.Verb == kube.Create {
		return nil
	}
	return c.server.authorize(c.asRequest(kube.Create))
}

// checkGrant keeps the caller from granting what it lacks. old is nil for a create.
func (c *call) checkGrant(o, old kube.Object) error {
	if c.typ.Group != rbacv1.GroupName {
		return nil
	}
	write := c.asRequest(c.Verb)
	if c.Verb == kube.Create {
		// The name is not in the path, so a rule for certain names does not count.
		write.Name = ""
	}
	return c.server.policy().CheckGrant(write, o, old)
}
