package wire

import (
	"net/http"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// Path is what the URL of a request for a resource names.
type Path struct {
	schema.GroupVersionResource
	Namespace, Name, Subresource string
	// Watch is set by the deprecated /watch/ prefix.
	Watch bool
}

var requests = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// RequestInfo reads a request as kube-apiserver does, before it routes it.
func RequestInfo(r *http.Request) (*request.RequestInfo, error) { return requests.NewRequestInfo(r) }

// ParsePath returns false for a path that names no resource, such as those of
// discovery.
func ParsePath(path string) (p Path, ok bool) {
	// With no method, only a prefix in the path gives it a verb.
	info, err := RequestInfo(&http.Request{URL: &url.URL{Path: path}})
	if err != nil || !info.IsResourceRequest || strings.Contains(path, "//") {
		return p, false
	}
	// Only a proxy's path goes on after the subresource.
	if len(info.Parts) > 3 && info.Subresource != "proxy" {
		return p, false
	}
	p = Path{
		GroupVersionResource: schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource},
		Namespace:            info.Namespace, Name: info.Name, Subresource: info.Subresource, Watch: info.Verb == "watch",
	}
	if p.Group == "" && p.Resource == "namespaces" {
		// RequestInfo has a namespace as being in itself.
		p.Namespace = ""
	}
	return p, info.Verb != "proxy"
}
