// Package fault sits on the wire between an operator and its cluster. It holds
// each request and each watch event until told to let it pass, so whoever
// drives it decides the order of things, and which of them go wrong.
//
// Being below the operator's client and informers, it can produce only what a
// real cluster can.
package fault

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// Layer is the wire to one cluster.
type Layer struct {
	cluster http.Handler
	record  *history.Recorder
	wake    func()

	mu       sync.Mutex
	arrived  []*Request // in the order that goroutines happened to run
	parked   []*Request // oldest first
	streams  []*Stream  // in the order that they were let open
	rules    []*Rule
	held     sets.Set[string]
	delays   map[string]time.Duration
	everOpen sets.Set[string]
	// answering counts the requests that the cluster is at work on, watches aside.
	answering atomic.Int64
}

// NewLayer returns a layer in front of cluster. It calls wake, which must not
// block, whenever there is something new to let pass.
func NewLayer(cluster http.Handler, record *history.Recorder, wake func()) *Layer {
	return &Layer{
		cluster: cluster, record: record, wake: wake,
		held: sets.New[string](), delays: map[string]time.Duration{}, everOpen: sets.New[string](),
	}
}

// Link is one process's connection to the cluster.
type Link struct {
	layer *Layer
	actor string
	// account is the user whose roles its requests are held to, if any.
	account string
	severed chan struct{}
	sever   func()
	futile  int // requests since it was severed; guarded by layer.mu
	// watches counts those that it has open, and mostWatches the most that it has had; guarded by layer.mu
	watches, mostWatches int
}

// Connect returns a link whose requests are made by actor, as a service account's user. With no
// account they are an administrator's.
func (l *Layer) Connect(actor, account string) *Link {
	link := &Link{layer: l, actor: actor, account: account, severed: make(chan struct{})}
	link.sever = sync.OnceFunc(func() { close(link.severed); l.wake() })
	return link
}

// Actor is whose link it is.
func (k *Link) Actor() string { return k.actor }

// Sever cuts the link for good, as the death of its process does.
func (k *Link) Sever() { k.sever() }

// Severed tells whether the link was cut, by Sever or by a Crash.
func (k *Link) Severed() bool {
	select {
	case <-k.severed:
		return true
	default:
		return false
	}
}

func describe(r *http.Request) (*request.RequestInfo, error) {
	// Decoding a query is slow, and only these two parts of one bear on the result.
	if query := r.URL.RawQuery; !strings.Contains(query, "watch") && !strings.Contains(query, "fieldSelector") {
		r = &http.Request{Method: r.Method, URL: &url.URL{Path: r.URL.Path}}
	}
	return wire.RequestInfo(r)
}

func (k *Link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if k.Severed() {
		k.refuse()
	}
	r = r.WithContext(kube.WithActor(r.Context(), k.actor))
	if k.account != "" && r.Header.Get(authenticationv1.ImpersonateUserHeader) == "" {
		r.Header = r.Header.Clone()
		r.Header.Set(authenticationv1.ImpersonateUserHeader, k.account)
	}
	info, err := describe(r)
	if err != nil || !info.IsResourceRequest {
		// Clients hold a mutex across discovery, and its order does not matter.
		k.layer.cluster.ServeHTTP(w, r)
		return
	}
	newRequest(k, r, info).serve(w)
}

// Connecting is the verb of a connection to a pod, for a Rule and in the history.
const Connecting = "connect"

// Admits holds a connection to a pod as it would a request, and tells whether it gets through.
func (k *Link) Admits(ctx context.Context, pod kube.Key, port int) bool {
	// These two give it its place among the requests.
	where := &url.URL{Path: "/pods/" + pod.Namespace + "/" + pod.Name, RawQuery: strconv.Itoa(port)}
	r := &Request{
		link: k, outcome: make(chan Outcome, 1),
		http: (&http.Request{Method: http.MethodGet, URL: where}).WithContext(ctx),
		info: &request.RequestInfo{Verb: Connecting, Resource: "pods", Name: pod.Name},
	}
	outcome, released := r.park()
	if outcome == Crash {
		k.Sever()
	}
	return released && outcome == Answer
}

// A goroutine that outlives its process gets this many errors to unwind by.
// After that it is presumed to be retrying without pause, and is put to rest.
const futileRequests = 1000

func (k *Link) refuse() {
	k.layer.mu.Lock()
	k.futile++
	spinning := k.futile > futileRequests
	k.layer.mu.Unlock()
	if spinning {
		select {}
	}
	panic(http.ErrAbortHandler)
}

// Answering tells whether a request has been let pass, and has no answer yet. It can only
// be waiting for a webhook.
func (l *Layer) Answering() bool { return l.answering.Load() > 0 }

// Faulty tells whether a hold or a rule is in force, so that the operator may
// be unable to finish its work. A delay only slows it.
func (l *Layer) Faulty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.held) > 0 || len(l.rules) > 0
}

// Heal ends every hold, delay and rule. It returns the rules that never matched.
func (l *Layer) Heal() (unused []Rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, rule := range l.rules {
		if !rule.used {
			unused = append(unused, *rule)
		}
	}
	l.rules = nil
	clear(l.held)
	clear(l.delays)
	return unused
}
