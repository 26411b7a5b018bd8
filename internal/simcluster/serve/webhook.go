package serve

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"
)

// dialWebhook reaches a webhook that runs on this machine. Pods run nothing, so
// there is no server behind a Service, and no object is sent anywhere else.
func (g *gaps) dialWebhook(config admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	target, err := url.Parse(ptr.Deref(config.URL, ""))
	if err != nil || target.Hostname() != "localhost" && !net.ParseIP(target.Hostname()).IsLoopback() {
		const what = "webhooks behind a Service or on another machine"
		g.Unmodelled("the API server", what)
		return nil, fmt.Errorf("rollcheck does not model %s; give clientConfig a url on %s", what, loopback)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(config.CABundle) {
		return nil, errors.New("clientConfig.caBundle holds no certificate")
	}
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}, nil
}
