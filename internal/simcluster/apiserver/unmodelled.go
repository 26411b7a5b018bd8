package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/admission"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// aggregationGroup registers the API servers that a real one forwards to.
const (
	aggregationGroup = "apiregistration.k8s.io"
	aggregation      = "aggregated APIs (APIService)"
)

// What a real server serves and this one does not. Any other unknown path gets
// the 404 that a real server would give.
var (
	unmodelledSubresources = map[schema.GroupResource][]string{
		{Resource: "pods"}:     {"attach", "ephemeralcontainers", "exec", "log", "portforward", "proxy", "resize"},
		{Resource: "nodes"}:    {"proxy"},
		{Resource: "services"}: {"proxy"},
		{Group: "certificates.k8s.io", Resource: "certificatesigningrequests"}: {"approval"},
	}
	unmodelledPaths = []string{"/metrics", "/.well-known/openid-configuration", "/openid/v1/jwks"}
)

// unmodelledAt names what a path asks for, if that is not modelled. The type t
// is nil if the path has none.
func unmodelledAt(path wire.Path, t *resource.Type) string {
	switch {
	case path.Group == aggregationGroup:
		return aggregation
	case slices.Contains(unmodelledSubresources[path.GroupResource()], path.Subresource):
		return fmt.Sprintf("the %s subresource of %s", path.Subresource, path.Resource)
	case t != nil && t.Computed() && !isReview(t):
		return "the " + t.Resource + " API"
	}
	return ""
}

// notModelled tells the observer, and returns the error for the client.
func (s *Server) notModelled(ctx context.Context, what string) error {
	s.Unmodelled(ctx, what)
	return wire.Failure(http.StatusNotImplemented, metav1.StatusReasonUnknown, notModelledMessage(what))
}

func notModelledMessage(what string) string { return "rollcheck does not model " + what }

// flagUnenforced speaks up about a write that a real server would judge by a
// rule that this one only stores. The write goes ahead, since refusing it would
// make a correct operator look stuck.
func (c *call) flagUnenforced(r *webhook.Request) {
	if r.Old == nil {
		if what := admission.Inert(r.Object); what != "" {
			c.warn(notModelledMessage(what) + "; the object is stored, and has no effect")
		}
	}
	for _, what := range c.server.plugins.Unenforced(r) {
		c.warn(notModelledMessage(what) + "; a real cluster might change or refuse this write")
		c.server.observer.Unmodelled(c.Actor, what)
	}
}

func (s *Server) unknownKind(ctx context.Context, o kube.Object) error {
	kind := o.GetObjectKind().GroupVersionKind()
	if kind.Group == aggregationGroup {
		return s.notModelled(ctx, aggregation)
	}
	return notServed(kind.Kind + " in " + kind.GroupVersion().String())
}

func notServed(kind string) error {
	return wire.Failure(http.StatusNotFound, metav1.StatusReasonNotFound, fmt.Sprintf("the server does not serve %s; is its CustomResourceDefinition installed?", kind))
}
