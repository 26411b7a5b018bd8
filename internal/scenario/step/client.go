package step

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// fieldManager owns the fields that steps write.
const fieldManager = "rollcheck"

// Client is the user's way to the cluster, over the wire as kubectl's is.
type Client struct {
	dynamic   dynamic.Interface
	discovery discovery.DiscoveryInterface
	resources map[schema.GroupVersionKind]metav1.APIResource
	// versions remembers which API version the user wrote each kind in.
	versions map[schema.GroupKind]string
}

// NewClient returns a client that sends its requests through transport.
func NewClient(transport http.RoundTripper) (*Client, error) {
	config := &rest.Config{Host: "http://cluster.invalid", QPS: -1, WarningHandler: rest.NoWarnings{}}
	client := &http.Client{Transport: transport}
	objects, err := dynamic.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	groups, err := discovery.NewDiscoveryClientForConfigAndClient(config, client)
	return &Client{objects, groups, map[schema.GroupVersionKind]metav1.APIResource{}, map[schema.GroupKind]string{}}, err
}

// collection returns where objects of a kind are written.
func (c *Client) collection(kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	if _, known := c.resources[kind]; !known {
		list, err := c.discovery.ServerResourcesForGroupVersion(kind.GroupVersion().String())
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
		for i := 0; err == nil && i < len(list.APIResources); i++ {
			if r := list.APIResources[i]; !strings.Contains(r.Name, "/") {
				c.resources[kind.GroupVersion().WithKind(r.Kind)] = r
			}
		}
	}
	resource, known := c.resources[kind]
	if !known {
		return nil, fmt.Errorf("the cluster has no kind %s in %s; is its CRD among the manifests (--install) of a release that is installed first?", kind.Kind, kind.GroupVersion())
	}
	all := c.dynamic.Resource(kind.GroupVersion().WithResource(resource.Name))
	if !resource.Namespaced {
		return all, nil
	}
	if namespace == "" {
		namespace = metav1.NamespaceDefault
	}
	return all.Namespace(namespace), nil
}

// asWritten returns an object's kind, in the version that the user last wrote it in.
func (c *Client) asWritten(o kube.Object) schema.GroupVersionKind {
	kind := o.GetObjectKind().GroupVersionKind()
	kind.Version = cmp.Or(c.versions[kind.GroupKind()], kind.Version)
	return kind
}

// write sends a request about an object.
func (w *World) write(o kube.Object, send func(dynamic.ResourceInterface) error) error {
	collection, err := w.API.collection(w.API.asWritten(o), o.GetNamespace())
	if err != nil {
		return err
	}
	return w.persist(func() error { return send(collection) })
}

// persist retries for a minute what a person would: the operator's webhook may
// be down for the moment, or a new namespace not ready.
func (w *World) persist(send func() error) error {
	for pause := time.Second; ; pause *= 2 {
		err := send()
		if pause > time.Minute/2 || !mayPass(err) {
			return err
		}
		w.wait(pause)
	}
}

// mayPass is false of other internal errors, such as that for an unknown field.
func mayPass(err error) bool {
	webhookIsDown := apierrors.IsInternalError(err) && strings.Contains(err.Error(), "webhook")
	namespaceIsNew := apierrors.IsForbidden(err) && strings.Contains(err.Error(), `serviceaccount "default" not found`)
	return apierrors.IsConflict(err) || webhookIsDown || namespaceIsNew
}

// IsRejection tells whether the cluster turned a write down for what the object holds,
// rather than because a webhook was out of reach, a dry run was not allowed, or the
// object or its API version was gone.
func IsRejection(err error) bool {
	if err == nil || strings.Contains(err.Error(), "does not support dry run") {
		return false
	}
	if apierrors.IsInternalError(err) {
		return strings.Contains(err.Error(), "denied the request") || strings.Contains(err.Error(), "conversion webhook")
	}
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}

func (w *World) patch(o kube.Object, patchType types.PatchType, patch []byte, subresource ...string) error {
	return w.write(o, func(c dynamic.ResourceInterface) error {
		options := metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict}
		_, err := c.Patch(w.Context, o.GetName(), patchType, patch, options, subresource...)
		return err
	})
}
