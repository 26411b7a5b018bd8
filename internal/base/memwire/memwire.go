// Package memwire connects an HTTP client to a handler with no socket between
// them, so that both can run on virtual time.
package memwire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
)

// Transport returns a round tripper that serves every request with h. The
// handler sees the values of the request's context, and a watch streams. A
// handler that panics with http.ErrAbortHandler breaks the connection.
func Transport(h http.Handler) http.RoundTripper { return transport{h} }

// IsWatch tells whether r opens a Kubernetes watch.
func IsWatch(r *http.Request) bool {
	if r.Method != http.MethodGet || r.URL.RawQuery == "" {
		return false
	}
	watch, _ := strconv.ParseBool(r.URL.Query().Get("watch"))
	return watch
}

type transport struct{ handler http.Handler }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if IsUpgrade(r) {
		plain := r.Clone(r.Context())
		plain.URL.Scheme, plain.URL.Host, plain.RequestURI = "http", "memory", ""
		return Dialing(r.Context(), t.handler).RoundTrip(plain)
	}
	if r.Body != nil {
		defer r.Body.Close()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	served := r.WithContext(ctx)
	if served.Body == nil {
		served.Body = http.NoBody
	}
	c := &connection{
		ctx: r.Context(), hangUp: cancel, header: http.Header{},
		started: make(chan struct{}), changed: make(chan struct{}, 1),
	}
	length := -1
	if IsWatch(r) {
		go c.serve(t.handler, served)
	} else {
		c.serve(t.handler, served)
		if errors.Is(c.end, io.EOF) {
			length = c.body.Len()
		}
	}
	<-c.started
	if c.status == 0 {
		cancel()
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		return nil, io.ErrUnexpectedEOF
	}
	return &http.Response{
		Status: fmt.Sprint(c.status, " ", http.StatusText(c.status)), StatusCode: c.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: c.header, Body: c, ContentLength: int64(length), Request: r,
	}, nil
}

// connection is the handler's ResponseWriter and the client's response body.
// Its buffer has no bound, so a write never blocks.
type connection struct {
	ctx     context.Context
	hangUp  context.CancelFunc
	header  http.Header
	status  int
	started chan struct{} // closed once status is final; 0 is a broken connection
	changed chan struct{}

	mu   sync.Mutex
	body bytes.Buffer
	end  error
}

func (c *connection) serve(h http.Handler, r *http.Request) {
	defer func() {
		end := io.EOF
		switch p := recover(); p {
		case nil:
			c.WriteHeader(http.StatusOK)
		case http.ErrAbortHandler:
			end = io.ErrUnexpectedEOF
			if c.status == 0 {
				close(c.started)
			}
		default:
			panic(p)
		}
		c.change(func() { c.end = end })
	}()
	h.ServeHTTP(c, r)
}

func (c *connection) change(f func()) {
	c.mu.Lock()
	f()
	c.mu.Unlock()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *connection) Header() http.Header { return c.header }

func (c *connection) WriteHeader(status int) {
	if c.status == 0 {
		c.status = status
		close(c.started)
	}
}

func (c *connection) Write(p []byte) (int, error) {
	c.WriteHeader(http.StatusOK)
	c.change(func() { c.body.Write(p) })
	return len(p), nil
}

func (c *connection) Flush() { c.WriteHeader(http.StatusOK) }

func (c *connection) Read(p []byte) (int, error) {
	for len(p) > 0 {
		c.mu.Lock()
		n, _ := c.body.Read(p)
		end := c.end
		c.mu.Unlock()
		if n > 0 {
			return n, nil
		}
		if err := c.ctx.Err(); err != nil {
			return 0, err
		}
		if end != nil {
			return 0, end
		}
		select {
		case <-c.changed:
		case <-c.ctx.Done():
		}
	}
	return 0, nil
}

func (c *connection) Close() error {
	c.hangUp()
	c.change(func() { c.body, c.end = bytes.Buffer{}, http.ErrBodyReadAfterClose })
	return nil
}
