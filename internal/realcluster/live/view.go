package live

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

// runLabel marks a run's namespaces.
const runLabel = "rollcheck.dev/run"

var (
	namespaces  = corev1.Resource("namespaces")
	pods        = corev1.Resource("pods")
	nodes       = corev1.Resource("nodes")
	volumes     = corev1.Resource("persistentvolumes")
	mutating    = admissionregistrationv1.Resource("mutatingwebhookconfigurations")
	validating  = admissionregistrationv1.Resource("validatingwebhookconfigurations")
	definitions = schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
)

// renamedResources are those whose objects get the run's prefix, so that they take the place
// of nobody else's.
var renamedResources = []schema.GroupResource{namespaces, mutating, validating}

func renamed(r schema.GroupResource) bool { return slices.Contains(renamedResources, r) }

// view shows a cluster as if the run were alone in it. The namespace "default" is
// really "rollcheck-ID-default", and other namespaces are not there at all.
type view struct {
	id, prefix string
	server     *url.URL
	transport  http.RoundTripper
	hooks      hooks
	// standIns is nil if pods run as they are.
	standIns *standIns
}

func newView(config *rest.Config) (v *view, err error) {
	v = &view{id: strings.ToLower(rand.Text()[:6])}
	v.prefix, v.hooks.id = "rollcheck-"+v.id+"-", v.id
	if v.server, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	v.transport, err = rest.TransportFor(config)
	return v, err
}

func (v *view) RoundTrip(r *http.Request) (*http.Response, error) {
	c, err := newCall(r)
	if err != nil {
		return nil, err
	}
	return v.do(c)
}

func (v *view) do(c call) (*http.Response, error) {
	if patchesHooks(c) {
		return v.patchHere(c)
	}
	return v.send(c)
}

func (v *view) send(c call) (*http.Response, error) {
	response, err := v.transport.RoundTrip(v.outward(c))
	switch {
	case err != nil || !c.ofResource || !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeJSON):
		return response, err
	case response.StatusCode == http.StatusOK && (c.Watch || memwire.IsWatch(c.Request)):
		setBody(response, &events{view: v, resource: c.GroupResource(), lines: bufio.NewReader(response.Body), Closer: response.Body})
		return response, nil
	}
	body, err := take(response)
	if err != nil {
		return nil, err
	}
	setBody(response, io.NopCloser(bytes.NewReader(v.inward(c, body))))
	return response, nil
}

var (
	namespaceSelector = regexp.MustCompile(`\bmetadata\.namespace(==|!=|=)`)
	nameSelector      = regexp.MustCompile(`\bmetadata\.name(==|!=|=)`)
)

// outward returns the request that the real cluster gets.
func (v *view) outward(c call) *http.Request {
	out := c.Clone(c.Context())
	path, query := c.URL.Path, c.URL.Query()
	out.Header.Del("Authorization")
	out.Header.Del("Accept-Encoding")
	if user := out.Header.Get(authenticationv1.ImpersonateUserHeader); user != "" {
		out.Header.Set(authenticationv1.ImpersonateUserHeader, v.account(user))
	}
	if c.ofResource {
		selector := namespaceSelector.ReplaceAllString(query.Get("fieldSelector"), "${0}"+v.prefix)
		path = strings.Replace(path, "/namespaces/", "/namespaces/"+v.prefix, 1)
		if renamed(c.GroupResource()) {
			selector = nameSelector.ReplaceAllString(selector, "${0}"+v.prefix)
			path = strings.Replace(path, "webhookconfigurations/", "webhookconfigurations/"+v.prefix, 1)
		}
		if selector != "" {
			query.Set("fieldSelector", selector)
		}
		// Only JSON can be edited without knowing its type.
		accepted := slices.DeleteFunc(strings.Split(c.Header.Get("Accept"), ","), func(media string) bool { return !strings.Contains(media, runtime.ContentTypeJSON) })
		out.Header.Set("Accept", strings.Join(append(accepted, runtime.ContentTypeJSON), ","))
		if object := decode(c.body); object != nil && c.Method != http.MethodDelete {
			v.disguise(c, &unstructured.Unstructured{Object: object})
			c.body = encode(object)
		}
	}
	out.URL, out.Host, out.RequestURI = v.server.JoinPath(path), "", ""
	out.URL.Path, out.URL.RawQuery = "/"+strings.TrimPrefix(out.URL.Path, "/"), query.Encode()
	out.Body, out.GetBody, out.ContentLength = nil, nil, int64(len(c.body))
	if len(c.body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(c.body))
		out.Header.Set("Content-Type", c.media)
	}
	return out
}

// namespaceFields are where an object names a namespace that the cluster checks.
var namespaceFields = [][]string{{"metadata", "namespace"}, {"involvedObject", "namespace"}, {"regarding", "namespace"}}

func (v *view) disguise(c call, o *unstructured.Unstructured) {
	for _, field := range namespaceFields {
		v.addPrefix(o.Object, field...)
	}
	if renamed(c.GroupResource()) {
		v.addPrefix(o.Object, "metadata", "name")
		v.addPrefix(o.Object, "metadata", "generateName")
	}
	switch r := c.GroupResource(); {
	case r == namespaces:
		// Where it is not a map, the cluster will say so.
		_ = unstructured.SetNestedField(o.Object, v.id, "metadata", "labels", runLabel)
	case r == volumes:
		v.addPrefix(o.Object, "spec", "claimRef", "namespace")
	case c.Group == rbacv1.GroupName:
		v.disguiseGrant(o)
	case c.Group == "authorization.k8s.io":
		v.addPrefix(o.Object, "spec", "namespace")
		v.addPrefix(o.Object, "spec", "resourceAttributes", "namespace")
		if user, _, _ := unstructured.NestedString(o.Object, "spec", "user"); user != "" {
			_ = unstructured.SetNestedField(o.Object, v.account(user), "spec", "user") // It was just read.
		}
	case r == appsv1.Resource("deployments") && o.GetAnnotations()[kube.OperatorAnnotation] != "":
		// A process runs in the place of its pods. If it is malformed, the cluster will say so.
		_ = unstructured.SetNestedField(o.Object, int64(0), "spec", "replicas")
	case r == pods && c.Method == http.MethodPut:
		// Admission does this too, but not for a write to the status.
		v.standIns.disguise(o)
	default:
		v.hooks.disguise(r, o, v.prefix)
	}
}

func (v *view) addPrefix(object map[string]any, field ...string) {
	if name, _, _ := unstructured.NestedString(object, field...); name != "" {
		_ = unstructured.SetNestedField(object, v.prefix+name, field...) // It was just read.
	}
}

// items returns the objects in a list, not copies of them.
func items(object map[string]any, field ...string) (found []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(object, field...)
	list, _ := value.([]any)
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			found = append(found, item)
		}
	}
	return found
}

// inward returns the reply that the caller gets.
func (v *view) inward(c call, body []byte) []byte {
	object := decode(body)
	if object == nil {
		return body
	}
	if c.Name != "" || c.Method == http.MethodPost || object["items"] == nil {
		v.reveal(c.GroupResource(), object)
		return v.strip(encode(object))
	}
	shown := []any{}
	for _, item := range items(object, "items") {
		if v.shows(c.GroupResource(), item) {
			v.reveal(c.GroupResource(), item)
			shown = append(shown, item)
		}
	}
	object["items"] = shown
	return v.strip(encode(object))
}

// strip takes the prefix out wherever it is, messages included. It is random, so
// nothing else has it.
func (v *view) strip(data []byte) []byte { return bytes.ReplaceAll(data, []byte(v.prefix), nil) }

func (v *view) shows(r schema.GroupResource, object map[string]any) bool {
	field := []string{"metadata", "namespace"}
	if renamed(r) {
		field = []string{"metadata", "name"}
	} else if r == volumes {
		field = []string{"spec", "claimRef", "namespace"}
	}
	name, _, _ := unstructured.NestedString(object, field...)
	return name == "" || strings.HasPrefix(name, v.prefix)
}

func (v *view) reveal(r schema.GroupResource, object map[string]any) {
	switch o := (&unstructured.Unstructured{Object: object}); {
	case r == namespaces:
		unstructured.RemoveNestedField(object, "metadata", "labels", runLabel)
	case r == pods:
		v.standIns.reveal(o)
	case r.Group == rbacv1.GroupName:
		v.revealGrant(o)
	default:
		v.hooks.reveal(r, o)
	}
}

// events is a watch as the view shows it.
type events struct {
	*view
	io.Closer
	resource schema.GroupResource
	lines    *bufio.Reader
	pending  bytes.Buffer
}

func (e *events) Read(p []byte) (int, error) {
	for e.pending.Len() == 0 {
		line, err := e.lines.ReadBytes('\n')
		if err != nil {
			return 0, err
		}
		event := decode(line)
		object, _ := event["object"].(map[string]any)
		if kind := event["type"]; kind == string(watch.Bookmark) || kind == string(watch.Error) || e.shows(e.resource, object) {
			e.reveal(e.resource, object)
			e.pending.Write(append(e.strip(encode(event)), '\n'))
		}
	}
	return e.pending.Read(p)
}
