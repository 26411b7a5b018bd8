package live

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// ServeHTTP passes a request on to the cluster, for the actor in its context.
func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := witness{c}.RoundTrip(r)
	if err != nil {
		response = refusal(apierrors.NewServiceUnavailable(err.Error()))
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	flush := http.NewResponseController(w).Flush
	_ = flush()
	// A watch that breaks just ends, and its client takes it up again.
	_, _ = io.Copy(flushing{w, flush}, response.Body)
}

type flushing struct {
	io.Writer
	flush func() error
}

func (f flushing) Write(p []byte) (int, error) {
	defer f.flush() //nolint:errcheck // The next write fails too.
	return f.Writer.Write(p)
}

// witness is the way to the cluster for requests whose writes are recorded.
type witness struct{ *Cluster }

func (w witness) RoundTrip(r *http.Request) (*http.Response, error) {
	c, err := newCall(r)
	if err != nil {
		return nil, err
	}
	if !c.ofResource || c.Resource == "events" || c.Resource == "leases" && c.verb() == "" {
		return w.view.do(c)
	}
	w.requests.Add(1)
	defer w.requests.Add(-1)
	if c.verb() == "" || reviews.Has(c.Group) {
		return w.read(c)
	}
	kind, err := w.kindOf(c.GroupVersionResource)
	if meta.IsNoMatchError(err) {
		return refusal(apierrors.NewNotFound(c.GroupResource(), c.Name)), nil
	} else if err != nil {
		return nil, err
	}
	sent := &unstructured.Unstructured{Object: decode(c.body)}
	request := kube.Request{
		Actor: kube.ActorOf(r.Context()), Verb: c.verb(), Subresource: c.Subresource,
		Key: kube.Key{GroupKind: kind, Namespace: c.Namespace, Name: cmp.Or(c.Name, sent.GetName())},
	}
	if c.dryRun() {
		return w.view.do(c)
	}
	if err := w.permit(c, request); err != nil {
		return refusal(err), nil
	}
	return w.write(c, request, sent)
}

// read waits for a server that is not ready, as it is for a moment after a CRD has
// changed. An operator that backed off instead would seem to have nothing to do.
func (w witness) read(c call) (*http.Response, error) {
	for {
		response, err := w.view.do(c)
		if err != nil || response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		select {
		case <-c.Context().Done():
			return response, nil
		case <-time.After(200 * time.Millisecond):
			_ = response.Body.Close()
		}
	}
}

func (w witness) write(c call, request kube.Request, sent *unstructured.Unstructured) (*http.Response, error) {
	f, err := w.feeds.of(w.Cluster, c.GroupVersionResource, request.Key)
	if err != nil {
		return nil, err
	}
	if request.Key.GroupKind == namespaceKind && request.Key.Name != "" {
		if err := w.feeds.followAll(w.Cluster, request.Key.Name, builtIn); err != nil {
			return nil, err
		}
	}
	// What came of it must be learnt even if its sender dies meanwhile.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), writeLimit)
	defer cancel()
	c.Request = c.WithContext(ctx)
	w.ledger.note(ctx, w.Cluster, c, request.Key)
	attempt := f.begin(request)
	response, err := w.view.do(c)
	var body []byte
	if err == nil {
		body, err = take(response)
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		f.end(attempt, nil)
		if status := (metav1.Status{}); json.Unmarshal(body, &status) == nil && status.Code != 0 {
			w.options.Record.Refused(kube.Refusal{Request: request, Status: status})
		}
		return response, err
	}
	reply := &unstructured.Unstructured{Object: decode(body)}
	if request.Key.Name == "" && request.Verb == kube.Create {
		w.ledger.generated(c, request.Key, reply.GetName())
	}
	claims := f.end(attempt, func() []*claim { return f.claimsOf(attempt, sent, reply) })
	// Steps and actors read what is recorded. The operator has its own watches.
	if !history.IsOperator(request.Actor) {
		f.await(c.Context(), claims)
	}
	return response, nil
}

func (c *Cluster) kindOf(resource schema.GroupVersionResource) (schema.GroupKind, error) {
	kind, err := c.mapper.KindFor(resource)
	if meta.IsNoMatchError(err) {
		c.mapper.Reset()
		kind, err = c.mapper.KindFor(resource)
	}
	return kind.GroupKind(), err
}

func (c *Cluster) mapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	mapping, err := c.mapper.RESTMapping(kind, versions...)
	if meta.IsNoMatchError(err) {
		c.mapper.Reset()
		return c.mapper.RESTMapping(kind, versions...)
	}
	return mapping, err
}
