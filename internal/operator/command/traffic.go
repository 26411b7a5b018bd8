package command

import (
	"errors"
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

var (
	errNoRequest = errors.New("it has made no request to the cluster")
	errNoLease   = errors.New("it is waiting for a lease")
)

// traffic carries a process's requests, and tells from them how far it has come.
type traffic struct {
	cluster http.RoundTripper
	// waiting counts the requests that have no answer yet.
	waiting atomic.Int64
	// asked has each request that was made, and novel is set by one that is new.
	asked sync.Map
	novel atomic.Bool

	called, wantsLease, holdsLease atomic.Bool
}

// handler is a proxy so that the cluster never writes to a socket itself: a
// process that stops reading would stop the run.
func (t *traffic) handler() http.Handler {
	return &httputil.ReverseProxy{
		Transport: t, BufferPool: &buffers, ErrorLog: stdlog.New(io.Discard, "", 0),
		Rewrite:      func(*httputil.ProxyRequest) {},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

// buffers spares the proxy a new one for each request.
var buffers bufferPool

type bufferPool struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *bufferPool) Get() []byte {
	if used, ok := b.pool.Get().(*buffer); ok {
		return used[:]
	}
	return new(buffer)[:]
}

func (b *bufferPool) Put(used []byte) { b.pool.Put((*buffer)(used)) }

func (t *traffic) RoundTrip(r *http.Request) (*http.Response, error) {
	t.called.Store(true)
	if _, again := t.asked.LoadOrStore(r.Method+r.URL.Path, true); !again {
		t.novel.Store(true)
	}
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	lease := strings.HasPrefix(r.URL.Path, "/apis/coordination.k8s.io/") && !memwire.IsWatch(r)
	if lease && r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/leases/") {
		t.wantsLease.Store(true)
	}
	response, err := t.cluster.RoundTrip(r)
	if lease && r.Method != http.MethodGet && err == nil && response.StatusCode < http.StatusMultipleChoices {
		t.holdsLease.Store(true)
	}
	return response, err
}

// lively tells whether the process awaits an answer, or has asked for something
// new since the last call. One that only polls asks for the same again.
func (t *traffic) lively() bool { return t.novel.Swap(false) || t.waiting.Load() > 0 }

func (t *traffic) unready() error {
	switch {
	case !t.called.Load():
		return errNoRequest
	case t.wantsLease.Load() && !t.holdsLease.Load():
		return errNoLease
	}
	return nil
}
