package podnet

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
)

func (n *Network) repliesOn(t target) (replies []answer.HTTP) {
	for _, rule := range n.rulesFor(t.pod) {
		for _, reply := range rule.HTTP {
			if reply.Port == t.port {
				replies = append(replies, reply)
			}
		}
	}
	return replies
}

// serveHTTP returns a connection that takes one request. So each request waits its turn, can
// be failed, and finds the pod as it is then.
func (n *Network) serveHTTP(actor string, t target, replies []answer.HTTP) (net.Conn, error) {
	server := &http.Server{Protocols: &http.Protocols{}}
	server.Protocols.SetHTTP1(true)
	server.SetKeepAlivesEnabled(false)
	// A client that speaks TLS to a plain port, or distrusts the certificate, asks nothing.
	var asked atomic.Bool
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed && !asked.Load() {
			n.Record.Record(t.call(actor, history.Unanswered))
		}
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(true)
		n.reply(w, r, t.call(actor, history.Answered), t.pod, replies)
	})
	if first := replies[0]; first.TLS {
		server.TLSConfig = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return n.certificateOf(t.pod, n.render(first.Secret, t.pod), hello)
		}}
	}
	return memwire.Dial(server)
}

func (n *Network) reply(w http.ResponseWriter, r *http.Request, call history.Call, pod *corev1.Pod, replies []answer.HTTP) {
	_, _ = io.Copy(io.Discard, r.Body) // A client may not read before it has sent it all.
	call.Request = r.Method + " " + r.URL.Path
	i := slices.IndexFunc(replies, func(reply answer.HTTP) bool { return reply.Fits(r) })
	if i < 0 {
		call.Outcome = history.Unanswered
		n.Record.Record(call)
		http.NotFound(w, r)
		return
	}
	n.Record.Record(call)
	if replies[i].Starts {
		n.Start(call.Pod)
	}
	body := []byte(n.render(replies[i].Body, pod))
	if json.Valid(body) {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	}
	w.WriteHeader(cmp.Or(replies[i].Status, http.StatusOK))
	_, _ = w.Write(body) // Nobody is left to tell if the client has gone.
}

// certificateOf returns the one in a Secret of the pod's: that of a name, or else the one
// that evidently is its server's. With neither, it is one that nobody trusts.
func (n *Network) certificateOf(pod *corev1.Pod, name string, hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	var candidates []*tls.Certificate
	for _, secret := range live(n, "Secret", func(s *corev1.Secret) bool { return s.Namespace == pod.Namespace }) {
		pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		switch {
		case err != nil:
		case secret.Name == name:
			return &pair, nil
		case name == "" && servesTLS(pair.Leaf) && n.belongsTo(secret, pod):
			candidates = append(candidates, &pair)
		}
	}
	if name != "" {
		n.doubt("a reply under pods names the Secret %s/%s, which has no tls.crt and tls.key", pod.Namespace, name)
		return nil, errors.New("no certificate")
	}
	if len(candidates) > 0 {
		forName := slices.IndexFunc(candidates, func(c *tls.Certificate) bool { return hello.SupportsCertificate(c) == nil })
		return candidates[max(forName, 0)], nil
	}
	untrusted, err := untrustedCertificate()
	return &untrusted, err
}

var untrustedCertificate = sync.OnceValues(func() (tls.Certificate, error) {
	serving, err := pki.New()
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(serving.Certificate, serving.Key)
})

func servesTLS(c *x509.Certificate) bool {
	return len(c.ExtKeyUsage) == 0 || slices.Contains(c.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
}

// belongsTo tells whether a pod uses a Secret, or has one of its owners above it.
func (n *Network) belongsTo(secret *corev1.Secret, pod *corev1.Pod) bool {
	if slices.ContainsFunc(effective.Uses(pod.Namespace, &pod.Spec), func(u effective.Use) bool { return u.Source == kube.KeyOf(secret) }) {
		return true
	}
	const deepest = 8
	var o kube.Object = pod
	for range deepest {
		owner := metav1.GetControllerOfNoCopy(o)
		if owner == nil {
			return false
		}
		if slices.ContainsFunc(secret.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID }) {
			return true
		}
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		if o = n.Record.Get(kube.Key{GroupKind: kind, Namespace: pod.Namespace, Name: owner.Name}); o == nil {
			return false
		}
	}
	return false
}
