// Package snapshot reads from a real cluster all that an operator works on, so that a new
// release can be tried on a copy of it. It only ever reads.
//
// It first lists the metadata of every object (index.go). From that it picks the operator's
// objects, and follows their owners, what they own and what they name (follow.go). Only
// those are then read in full (fetch.go), so nobody else's Secrets are.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Cluster is one that has answered.
type Cluster struct {
	// Kubernetes is its version, such as 1.34.
	Kubernetes string

	discovery *discovery.DiscoveryClient
	metadata  metadata.Interface
	objects   dynamic.Interface
}

// Scope says which objects to start from.
type Scope struct {
	// Kinds has the operator's kinds, resources or API groups, each of which must exist.
	Kinds []string
	// Groups has the API groups of a release, some of which may be new to the cluster. With
	// neither, they are those of all the custom objects that have pods.
	Groups []string
	// Namespaces is empty for all of them.
	Namespaces []string
}

// Snapshot is what was read. It has the real values of Secrets.
type Snapshot struct {
	Objects []*unstructured.Unstructured
	// Notes say what could not be read.
	Notes []string
}

// Open reaches the cluster of a context in the user's kubeconfig.
func Open(ctx context.Context, name string) (*Cluster, error) {
	file, err := clientcmd.NewDefaultClientConfigLoadingRules().Load()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if len(file.Contexts) == 0 {
		return nil, errors.New("the kubeconfig has no context; set KUBECONFIG to one that has")
	}
	if file.Contexts[name] == nil {
		return nil, strict.Unknown("context", name, slices.Sorted(maps.Keys(file.Contexts)))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("the context %s: %w", name, err)
	}
	cluster, err := connect(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("reaching the context %s: %w", name, err)
	}
	return cluster, nil
}

func connect(ctx context.Context, config *rest.Config) (*Cluster, error) {
	config.UserAgent = "rollcheck-snapshot"
	// This is about the pace of kubectl's own discovery.
	config.QPS, config.Burst = 50, 300
	// Listing every kind meets the deprecated ones too, which is no news.
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })

	var c Cluster
	var err error
	if c.discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	info, err := c.discovery.ServerVersionWithContext(ctx)
	if err != nil {
		return nil, err
	}
	running, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return nil, err
	}
	c.Kubernetes = fmt.Sprintf("%d.%d", running.Major(), running.Minor())
	return &c, nil
}

// readOnly keeps the promise never to write, whatever the code above it comes to do.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, fmt.Errorf("a snapshot only reads, and %s %s is no read", request.Method, request.URL.Path)
	}
	return r.next.RoundTrip(request)
}

// Take reads the objects in a scope, and all that goes with them.
func (c *Cluster) Take(ctx context.Context, scope Scope) (*Snapshot, error) {
	all, err := c.index(ctx, scope.Namespaces)
	if err != nil {
		return nil, err
	}
	roots, err := all.roots(scope)
	if err != nil {
		return nil, err
	}
	chosen := newSelection(all)
	chosen.addAround(roots)
	if !chosen.hasPods() {
		return nil, fmt.Errorf("none of the %d objects of %s owns a pod; if the operator's workloads name no owner, add their kind with --kind", len(roots), kindsOf(roots))
	}

	// What an object names shows only once it has been read, and may name more in turn.
	var s Snapshot
	for len(chosen.unread) > 0 {
		objects, err := c.fetch(ctx, chosen.takeUnread(), scope.Namespaces)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			chosen.addNamedBy(o)
		}
		s.Objects = append(s.Objects, objects...)
	}
	s.Notes = all.notes()
	return &s, nil
}
