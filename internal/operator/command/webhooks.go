package command

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// route is the way to a webhook in the process.
type route struct {
	host      string
	port      int
	authority string
}

// Elsewhere is the error for a webhook that something other than the operator's
// own container serves.
type Elsewhere string

func (e Elsewhere) Error() string {
	return "webhooks that are served outside the operator's pod (" + string(e) + ")"
}

// Webhook returns the transport to one of the process's webhooks.
func (p *Process) Webhook(config admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	r, err := p.route(config)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transports[r] == nil {
		p.transports[r] = &http.Transport{DialTLSContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return p.dial(ctx, r) }}
	}
	return p.transports[r], nil
}

func (p *Process) route(config admissionregistrationv1.WebhookClientConfig) (route, error) {
	r := route{port: webhook.DefaultPort, authority: string(config.CABundle)}
	ref := config.Service
	if ref == nil {
		target, err := url.Parse(ptr.Deref(config.URL, ""))
		if err != nil || target.Hostname() != "localhost" && !net.ParseIP(target.Hostname()).IsLoopback() {
			return r, Elsewhere(ptr.Deref(config.URL, ""))
		}
		r.host = target.Hostname()
		r.port, err = strconv.Atoi(cmp.Or(target.Port(), "443"))
		return r, err
	}
	r.host = ref.Name + "." + ref.Namespace + ".svc"
	key := kube.Key{GroupKind: schema.GroupKind{Kind: "Service"}, Namespace: ref.Namespace, Name: ref.Name}
	service, found := p.Record.Get(key).(*corev1.Service)
	if !found {
		return r, nil
	}
	// With no Deployment, nothing says which labels its pod would have.
	if p.workload.Name != "" && !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.pod.Labels)) {
		return r, Elsewhere(key.String())
	}
	for _, port := range service.Spec.Ports {
		if port.Port == ptr.Deref(ref.Port, 443) {
			r.port = cmp.Or(p.containerPort(port.TargetPort), r.port)
		}
	}
	return r, nil
}

func (p *Process) containerPort(target intstr.IntOrString) int {
	for _, port := range p.container().Ports {
		if target.Type == intstr.String && port.Name == target.StrVal {
			return int(port.ContainerPort)
		}
	}
	return target.IntValue()
}

// dial trusts what the webhook's configuration does, and the certificate that
// was made for the process, whose authority cert-manager would have injected.
func (p *Process) dial(ctx context.Context, r route) (net.Conn, error) {
	plain, err := p.dialPort(ctx, r.port)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(r.authority))
	roots.AppendCertsFromPEM(p.serving.Certificate)
	conn := tls.Client(plain, &tls.Config{RootCAs: roots, ServerName: r.host, MinVersion: tls.VersionTLS12})
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
		return nil, err
	}
	return conn, nil
}

// routes returns the ways to the process that the API server would take now.
func (p *Process) routes() (routes []route) {
	for _, config := range p.clientConfigs() {
		if r, err := p.route(config); err == nil && !slices.Contains(routes, r) {
			routes = append(routes, r)
		}
	}
	return routes
}

func (p *Process) clientConfigs() (configs []admissionregistrationv1.WebhookClientConfig) {
	for _, o := range p.Record.Live(func(key kube.Key) bool {
		return key.Group == admissionregistrationv1.GroupName || key.Group == apiextensionsv1.GroupName
	}) {
		switch o := o.(type) {
		case *admissionregistrationv1.MutatingWebhookConfiguration:
			for _, hook := range o.Webhooks {
				configs = append(configs, hook.ClientConfig)
			}
		case *admissionregistrationv1.ValidatingWebhookConfiguration:
			for _, hook := range o.Webhooks {
				configs = append(configs, hook.ClientConfig)
			}
		case *apiextensionsv1.CustomResourceDefinition:
			// A definition with one version may name a webhook that is never called.
			if c := o.Spec.Conversion; c != nil && c.Webhook != nil && c.Webhook.ClientConfig != nil && len(o.Spec.Versions) > 1 {
				config := c.Webhook.ClientConfig
				configs = append(configs, admissionregistrationv1.WebhookClientConfig{
					URL: config.URL, CABundle: config.CABundle, Service: (*admissionregistrationv1.ServiceReference)(config.Service),
				})
			}
		}
	}
	return configs
}

// probeWebhooks fails unless the API server could call each of them.
func (p *Process) probeWebhooks() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, r := range p.routes() {
		conn, err := p.dial(ctx, r)
		if err != nil {
			return fmt.Errorf("its webhooks do not answer on port %d: %w", r.port, err)
		}
		_ = conn.Close()
	}
	return nil
}
