package serve

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

const loopback = "127.0.0.1"

// Endpoint is a handler on a loopback port, behind TLS and a bearer token. The
// token is new for each Endpoint, and the key never leaves memory.
type Endpoint struct {
	// URL is https://127.0.0.1:PORT.
	URL string
	// Token is the credential, and Authority what to trust the server by, in PEM.
	Token     string
	Authority []byte
	// Namespace may be set, to be the current one in its kubeconfig.
	Namespace string

	server  *http.Server
	stopped chan struct{}
	failure error // why it stopped
}

// Listen serves h on a free port until Close.
func Listen(h http.Handler) (*Endpoint, error) {
	serving, err := Certificate()
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return nil, err
	}
	return On(listener, serving, rand.Text(), h)
}

// Certificate returns the one that this process serves clusters with.
var Certificate = sync.OnceValues(func() (pki.Serving, error) { return pki.New() })

// On serves h on a listener, which it takes over. The token must be one that nobody can guess.
func On(listener net.Listener, serving pki.Serving, token string, h http.Handler) (*Endpoint, error) {
	pair, err := tls.X509KeyPair(serving.Certificate, serving.Key)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reading the serving certificate: %w", err), listener.Close())
	}
	e := &Endpoint{URL: "https://" + listener.Addr().String(), Token: token, Authority: serving.Certificate, stopped: make(chan struct{})}
	e.server = &http.Server{
		Handler:           e.guard(withWebSocketWatches(h)),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: time.Minute,
		// Clients that are killed break their connections, which is no news.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() {
		defer close(e.stopped)
		e.failure = e.server.ServeTLS(listener, "", "")
	}()
	return e, nil
}

func (e *Endpoint) guard(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Python's client writes "bearer".
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(e.Token)) != 1 {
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
