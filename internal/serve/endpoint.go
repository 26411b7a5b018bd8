package serve

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/cert"

	"github.com/rollcheck/rollcheck/internal/apiserver/wire"
)

const loopback = "127.0.0.1"

// Endpoint is a handler on a loopback port, behind TLS and a bearer token. The
// key and the token are new for each Endpoint, and the key never leaves memory.
type Endpoint struct {
	// URL is https://127.0.0.1:PORT.
	URL string

	token       string
	certificate []byte
	server      *http.Server
	stopped     chan struct{}
	failure     error // why it stopped
}

// Listen serves h on a free port until Close.
func Listen(h http.Handler) (*Endpoint, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return nil, fmt.Errorf("making a serving certificate: %w", err)
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("making a serving certificate: %w", err)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return nil, err
	}
	e := &Endpoint{URL: "https://" + listener.Addr().String(), token: rand.Text(), certificate: certificate, stopped: make(chan struct{})}
	e.server = &http.Server{
		Handler:           e.guard(h),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: time.Minute,
	}
	go func() {
		defer close(e.stopped)
		e.failure = e.server.ServeTLS(listener, "", "")
	}()
	return e, nil
}

func (e *Endpoint) guard(h http.Handler) http.Handler {
	want := []byte("Bearer " + e.token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), want) != 1 {
			wire.Plain.Fail(w, apierrors.NewUnauthorized("Unauthorized: use the kubeconfig that this run of rollcheck wrote"))
			return
		}
		h.ServeHTTP(w, r)
	})
}

// Close frees the port and breaks every connection, which ends open watches.
func (e *Endpoint) Close() error {
	err := e.server.Close()
	<-e.stopped
	return err
}
