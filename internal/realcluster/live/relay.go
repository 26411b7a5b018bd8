package live

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// relay is where the API server calls back: for the operator's webhooks, and for
// rollcheck's own, which injects and makes stand-ins. Its path is its credential.
type relay struct {
	cluster *Cluster
	server  *http.Server
	called  atomic.Bool

	mu         sync.Mutex
	injections []inject.Injection
}

func listen(c *Cluster) (*relay, error) {
	callback := c.site.Callback
	serving, err := pki.New(callback.Host)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(serving.Certificate, serving.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", callback.Listen)
	if err != nil {
		return nil, fmt.Errorf("listening for webhook calls: %w", err)
	}
	r, mux, secret := &relay{cluster: c}, http.NewServeMux(), "/"+rand.Text()
	c.view.hooks.url = "https://" + net.JoinHostPort(callback.Host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) + secret
	c.view.hooks.authority = serving.Certificate
	mux.Handle("POST "+secret, &admission.Webhook{Handler: admission.HandlerFunc(r.admit)})
	mux.HandleFunc("POST "+secret+"/{hook}", r.forward)
	r.server = &http.Server{
		Handler: mux, TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = r.server.ServeTLS(listener, "", "") }() // If it fails, register does.
	return r, nil
}

func (r *relay) close() { _ = r.server.Close() }

// ownWebhook sorts after the operator's, and so is called last.
func (v *view) ownWebhook() string { return "zz-" + v.prefix + "admission" }

// register returns once the API server has called rollcheck's webhook.
func (r *relay) register() error {
	c, v := r.cluster, r.cluster.view
	rule := func(operation admissionregistrationv1.OperationType, resources ...string) admissionregistrationv1.RuleWithOperations {
		return admissionregistrationv1.RuleWithOperations{
			Operations: []admissionregistrationv1.OperationType{operation},
			Rule:       admissionregistrationv1.Rule{APIGroups: []string{"", "apps", "batch"}, APIVersions: []string{"v1"}, Resources: resources},
		}
	}
	config, err := untyped(&admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: v.ownWebhook()},
		Webhooks: []admissionregistrationv1.MutatingWebhook{{
			Name:         "admission.rollcheck.dev",
			ClientConfig: admissionregistrationv1.WebhookClientConfig{URL: &v.hooks.url, CABundle: v.hooks.authority},
			Rules: []admissionregistrationv1.RuleWithOperations{rule(admissionregistrationv1.Update, "pods"), rule(admissionregistrationv1.Create,
				"pods", "podtemplates", "replicationcontrollers", "replicasets", "deployments", "statefulsets", "daemonsets", "jobs", "cronjobs")},
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{runLabel: v.id}},
			SideEffects:             new(admissionregistrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	})
	if err != nil {
		return err
	}
	if _, err := c.raw.Resource(mutating.WithVersion("v1")).Create(c.ctx, config, metav1.CreateOptions{}); err != nil {
		return err
	}
	trial := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "PodTemplate", "metadata": map[string]any{"name": "trial"}}}
	templates := c.seen.Resource(corev1.SchemeGroupVersion.WithResource("podtemplates")).Namespace(metav1.NamespaceDefault)
	var refused error
	if wait.PollUntilContextTimeout(c.ctx, 20*time.Millisecond, 15*time.Second, true, func(ctx context.Context) (bool, error) {
		if _, err := templates.Create(ctx, trial, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); ctx.Err() == nil || refused == nil {
			refused = err
		}
		return r.called.Load(), nil
	}) != nil {
		return fmt.Errorf("its API server cannot call this machine at %s, as webhooks need; give an address that it can reach with --callback (%w)", c.site.Callback.Host, refused)
	}
	return nil
}

func (r *relay) add(i inject.Injection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.injections = append(r.injections, i)
}

func (r *relay) admit(_ context.Context, request admission.Request) admission.Response {
	r.called.Store(true)
	o := &unstructured.Unstructured{Object: decode(request.Object.Raw)}
	if request.Operation == admissionv1.Create {
		if err := r.inject(o); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
	}
	if o.GetKind() == "Pod" {
		r.cluster.view.standIns.disguise(o)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, encode(o.Object))
}

func (r *relay) inject(o *unstructured.Unstructured) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, i := range r.injections {
		if !slices.Contains(i.AffectedKinds(), o.GetKind()) {
			continue
		}
		object, err := stored(o)
		if err != nil {
			return err
		}
		i.Mutate(object)
		if o.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(object); err != nil {
			return err
		}
	}
	return nil
}

// forward passes an admission or conversion review on to the operator.
func (r *relay) forward(w http.ResponseWriter, request *http.Request) {
	v := r.cluster.view
	config, known := v.hooks.behind(v.hooks.url + "/" + request.PathValue("hook"))
	body, err := io.ReadAll(io.LimitReader(request.Body, 100*wire.MaxBody))
	if err != nil || !known {
		http.NotFound(w, request)
		return
	}
	review := decode(body)
	for _, field := range []string{"object", "oldObject"} {
		value, _, _ := unstructured.NestedFieldNoCopy(review, "request", field)
		if object, _ := value.(map[string]any); object["kind"] == "Pod" {
			v.reveal(pods, object)
		}
	}
	answer, err := r.ask(request, config, v.strip(encode(review)))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	for _, object := range items(answer, "response", "convertedObjects") {
		v.addPrefix(object, "metadata", "namespace")
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = json.NewEncoder(w).Encode(answer) // Nobody is left to tell if the server has gone.
}

func (r *relay) ask(in *http.Request, config admissionregistrationv1.WebhookClientConfig, review []byte) (map[string]any, error) {
	transport, err := r.cluster.options.Webhooks(config)
	if err != nil {
		return nil, err
	}
	out, err := http.NewRequestWithContext(in.Context(), http.MethodPost, webhook.URL(config)+"?"+in.URL.RawQuery, bytes.NewReader(review))
	if err != nil {
		return nil, err
	}
	out.Header.Set("Content-Type", runtime.ContentTypeJSON)
	response, err := transport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	body, err := take(response)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.200s", response.Status, body)
	}
	return decode(body), err
}
