package fault

import (
	"context"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/rollcheck/rollcheck/internal/history"
)

// Stream is an open watch. Its events wait, in order, to be delivered.
type Stream struct {
	request *Request
	client  http.ResponseWriter
	ended   chan struct{}

	// The rest is guarded by the layer's mutex.
	status  int
	codec   codec
	partial []byte
	pending []frame
	// listing is set while the cluster sends the initial events. They stand for
	// a list, and so arrive at once.
	listing bool
	// closing is set once the end of the stream is pending, closed once the
	// client is no longer there to write to.
	closing, closed bool
	lagsUntil       time.Time
}

// frame is one event as encoded; with no bytes, the end of the stream.
type frame struct {
	bytes []byte
	due   time.Time
}

func (r *Request) watch(client http.ResponseWriter) {
	l := r.link.layer
	s := &Stream{
		request: r, client: client, ended: make(chan struct{}),
		listing: r.http.URL.Query().Get("sendInitialEvents") == "true",
	}
	l.locked(func() {
		l.streams = append(l.streams, s)
		l.everOpen.Insert(s.Resource())
		r.link.watches++
		r.link.mostWatches = max(r.link.mostWatches, r.link.watches)
	})
	ctx, cancel := context.WithCancel(r.http.Context())
	defer cancel()
	served := make(chan struct{})
	go func() {
		defer close(served)
		l.cluster.ServeHTTP(intake{s}, r.http.WithContext(ctx))
		l.locked(s.queueEnd)
		l.wake()
	}()
	select {
	case <-s.ended:
	case <-r.link.severed:
	case <-ctx.Done():
	}
	l.locked(func() {
		s.closed = true
		r.link.watches--
		l.streams = slices.DeleteFunc(l.streams, func(o *Stream) bool { return o == s })
	})
	cancel()
	<-served
}

func (l *Layer) locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

// Resource is what the stream watches: "pods".
func (s *Stream) Resource() string { return s.request.info.Resource }

func (s *Stream) queueEnd() {
	if s.closing {
		return
	}
	s.closing = true
	if s.status == http.StatusOK {
		s.pending = append(s.pending, frame{due: time.Now()})
	} else {
		close(s.ended)
	}
}

// Deliver hands the oldest pending event to the client.
func (s *Stream) Deliver() {
	s.request.link.layer.locked(func() {
		if s.closed || len(s.pending) == 0 {
			return
		}
		next := s.pending[0]
		s.pending = s.pending[1:]
		if next.bytes == nil {
			close(s.ended)
			return
		}
		_, resourceVersion := s.codec.event(next.bytes)
		s.send(next.bytes, resourceVersion)
	})
}

func (s *Stream) send(event []byte, resourceVersion uint64) {
	if link := s.request.link; resourceVersion > 0 {
		link.layer.record.Record(history.Delivery{Actor: link.actor, Resource: s.Resource(), ResourceVersion: resourceVersion})
	}
	// If the client has gone, its context ends the stream.
	_, _ = s.client.Write(event)
	_ = http.NewResponseController(s.client).Flush()
}

// Lag keeps the stream silent for a while.
func (s *Stream) Lag(d time.Duration) {
	l := s.request.link.layer
	l.record.Record(history.Fault{Kind: history.WatchLagged, Text: "the watch of " + s.Resource() + " lags by " + d.String()})
	l.locked(func() { s.lagsUntil = time.Now().Add(d) })
}

// Expire drops the pending events, and ends the stream with the error that
// makes a client list again.
func (s *Stream) Expire() {
	l := s.request.link.layer
	l.record.Record(history.Fault{Kind: history.WatchExpired, Text: "the watch of " + s.Resource() + " expires"})
	l.locked(func() {
		if s.closed || s.status != http.StatusOK {
			return
		}
		s.send(s.codec.failure(statusOf(apierrors.NewResourceExpired("too old resource version"))), 0)
		s.pending, s.closing, s.closed = nil, true, true
		close(s.ended)
	})
}

// intake is what the cluster writes a stream to.
type intake struct{ *Stream }

func (s intake) Header() http.Header { return s.client.Header() }

func (s intake) Flush() { s.WriteHeader(http.StatusOK) }

func (s intake) WriteHeader(status int) {
	s.request.link.layer.locked(func() {
		if s.status != 0 || s.closed {
			return
		}
		s.status, s.codec = status, codecFor(s.Header())
		s.client.WriteHeader(status)
		s.send(nil, 0)
	})
}

func (s intake) Write(p []byte) (int, error) {
	s.WriteHeader(http.StatusOK)
	l := s.request.link.layer
	defer l.wake()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case s.closed:
		return 0, http.ErrAbortHandler
	case s.status != http.StatusOK:
		return s.client.Write(p)
	}
	s.partial = append(s.partial, p...)
	for n := s.codec.frameLength(s.partial); n > 0; n = s.codec.frameLength(s.partial) {
		s.take(s.partial[:n:n])
		s.partial = s.partial[n:]
	}
	return len(p), nil
}

func (s *Stream) take(event []byte) {
	if !s.listing {
		s.pending = append(s.pending, frame{event, time.Now().Add(s.request.link.layer.delayOf(s))})
		return
	}
	kind, resourceVersion := s.codec.event(event)
	s.listing = kind == watch.Added
	if s.listing {
		resourceVersion = 0 // Only the closing bookmark tells how new the list is.
	}
	s.send(event, resourceVersion)
}
