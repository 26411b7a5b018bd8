package wire

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Path is what the URL of a request for a resource names.
type Path struct {
	schema.GroupVersionResource
	Namespace, Name, Subresource string
	// Watch is set by the deprecated /watch/ prefix.
	Watch bool
}

// ParsePath returns false for a path that names no resource, such as those of
// discovery.
func ParsePath(path string) (p Path, ok bool) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case len(parts) > 2 && parts[0] == "api":
		p.Version, parts = parts[1], parts[2:]
	case len(parts) > 3 && parts[0] == "apis" && parts[1] != "":
		p.Group, p.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return p, false
	}
	if len(parts) > 1 && parts[0] == "watch" {
		p.Watch, parts = true, parts[1:]
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		p.Namespace, parts = parts[1], parts[2:]
	}
	// Only a proxy's path goes on after the subresource.
	if len(parts) > 3 && parts[2] != "proxy" || slices.Contains(parts[:min(len(parts), 3)], "") {
		return p, false
	}
	parts = append(parts, "", "")
	p.Resource, p.Name, p.Subresource = parts[0], parts[1], parts[2]
	return p, true
}
