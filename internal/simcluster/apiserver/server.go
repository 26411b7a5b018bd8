// Package apiserver is a Kubernetes API server that lives in memory. It speaks
// the wire protocol as an http.Handler, and is a kube.Client for built-in actors.
//
// Both fronts turn a request into a call, and every write then takes the same
// road as on a real server:
//
//	decode, default -> field ownership -> mutating admission -> prepare
//	  -> validate -> validating admission -> store
//
// A write holds no lock on the way, since webhooks call back into the server.
// It commits by compare-and-swap, and starts over if it lost a race.
//
// The server starts no goroutine and no timer of its own, and all that it makes
// up comes from Options.Seed, so it is deterministic inside a synctest bubble.
package apiserver

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/admission"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Options configures a Server. The zero value works.
type Options struct {
	// Version is kinds.DefaultVersion if unset.
	Version kinds.Version
	// Seed decides UIDs, generated names and the suffixes of token volumes.
	Seed uint64
	// Observer may be nil.
	Observer kube.Observer
	// Webhooks is nil if every webhook is unreachable.
	Webhooks Dialer
	// BeforeRead, if set, is called before a get, list or watch over HTTP. It may write.
	BeforeRead func(kube.Key)
}

// Dialer returns the transport that reaches an admission or conversion webhook.
// The server posts to its URL, or to https://NAME.NAMESPACE.svc:PORT/PATH.
type Dialer = webhook.Dialer

// Server is one cluster's API server. It is safe for concurrent use.
type Server struct {
	store      *store.Store
	observer   kube.Observer
	random     *random
	caller     webhook.Caller
	plugins    admission.Plugins
	beforeRead func(kube.Key)
	memo       *wire.Memo

	// Requests read these without a lock; reconfiguring orders their writers.
	reconfiguring sync.Mutex
	types         atomic.Pointer[resource.Set]
	webhooks      atomic.Pointer[webhook.Chain]
	injections    atomic.Pointer[[]Injection]
}

// serverActor makes the writes that a real API server makes of its own accord.
const serverActor = "kube-apiserver"

// New returns a server that holds only the namespaces that every cluster has.
func New(options Options) *Server {
	s := &Server{observer: options.Observer, beforeRead: options.BeforeRead, random: newRandom(options.Seed), memo: wire.NewMemo()}
	if s.observer == nil {
		s.observer = nobody{}
	}
	s.store = store.New(s.observer.Wrote)
	s.caller = webhook.Caller{Dial: options.Webhooks, NewUID: newRandom(^options.Seed).uid}
	s.plugins = admission.Plugins{Cluster: s, Suffix: s.random.suffix}
	s.types.Store(resource.NewSet(cmp.Or(options.Version, kinds.DefaultVersion)))
	s.webhooks.Store(webhook.NewChain(s.caller, nil, nil))
	s.injections.Store(new([]Injection))

	ctx := kube.WithActor(context.Background(), serverActor)
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease} {
		_, err := s.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		utilruntime.Must(err)
	}
	return s
}

type nobody struct{}

func (nobody) Wrote(kube.Write)       {}
func (nobody) Refused(kube.Refusal)   {}
func (nobody) Unmodelled(_, _ string) {}
