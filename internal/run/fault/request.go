package fault

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Outcome is what becomes of a request.
type Outcome string

// The outcomes. The zero Outcome is an ordinary answer.
const (
	Answer Outcome = ""
	// Error is a 500, and the cluster never sees the request.
	Error Outcome = "error"
	// Conflict is a 409, Throttled a 429 that says when to try again, and Timeout a 504. The
	// cluster sees none of these requests either.
	Conflict  Outcome = "conflict"
	Throttled Outcome = "throttled"
	Timeout   Outcome = "timeout"
	// LostReply breaks the connection after the cluster has acted.
	LostReply Outcome = "lost-reply"
	// Crash severs the link after the cluster has acted.
	Crash Outcome = "crash"
)

// Failures are the outcomes that are faults.
var Failures = []Outcome{Error, Conflict, Throttled, Timeout, LostReply, Crash}

func (o Outcome) faultKind() history.FaultKind {
	switch o {
	case LostReply:
		return history.ReplyLost
	case Crash:
		return history.CrashedBeforeReply
	}
	return history.RequestFailed
}

// Request is a request that waits to be let pass.
type Request struct {
	link    *Link
	http    *http.Request
	info    *request.RequestInfo
	body    []byte
	outcome chan Outcome
}

func newRequest(link *Link, r *http.Request, info *request.RequestInfo) *Request {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	switch {
	case info.Verb == "watch" && isInformers(r.URL.Query()):
		// An informer draws its timeout at random, and then goes on where it left off. So all
		// that the timeout would do here is make runs differ.
		endless, query := *r.URL, r.URL.Query()
		query.Del("timeoutSeconds")
		query.Del("timeout")
		endless.RawQuery = query.Encode()
		r.URL = &endless
	case info.Verb == "create" && info.Name == "":
		info.Name = codecFor(r.Header).meta(body).Name
	}
	return &Request{link: link, http: r, info: info, body: body, outcome: make(chan Outcome, 1)}
}

// isInformers tells whether a watch has the options that client-go's informers give theirs.
func isInformers(query url.Values) bool {
	const shortest, longest = 300, 600
	timeout, _ := strconv.Atoi(query.Get("timeoutSeconds"))
	return query.Get("allowWatchBookmarks") == "true" && shortest <= timeout && timeout < longest
}

func (r *Request) resource() string {
	return strings.TrimSuffix(r.info.Resource+"/"+r.info.Subresource, "/")
}

func (r *Request) String() string {
	return strings.TrimSpace(r.info.Verb + " " + r.resource() + " " + r.info.Name)
}

// Writes tells whether the request may change something.
func (r *Request) Writes() bool { return r.http.Method != http.MethodGet }

// Incidental is true of events, which clients send from racing goroutines, and of a lease's
// heartbeat, which comes as often as the clock stops. They are not worth a choice or a
// random fault.
func (r *Request) Incidental() bool {
	if r.info.Resource == "leases" {
		return r.info.Verb == "get" || r.info.Verb == "update"
	}
	return r.info.Resource == "events" && r.Writes()
}

func (r *Request) compare(o *Request) int {
	return cmp.Or(
		cmp.Compare(r.link.actor, o.link.actor), cmp.Compare(r.http.URL.Path, o.http.URL.Path),
		cmp.Compare(r.http.Method, o.http.Method), cmp.Compare(r.http.URL.RawQuery, o.http.URL.RawQuery),
		cmp.Compare(r.http.Header.Get("Accept"), o.http.Header.Get("Accept")), bytes.Compare(r.body, o.body))
}

// Requests returns the waiting requests, oldest first. Those that arrived since
// the last call are ordered by content, not by the race that brought them.
func (l *Layer) Requests() []*Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.SortFunc(l.arrived, (*Request).compare)
	l.parked = slices.DeleteFunc(append(l.parked, l.arrived...), (*Request).abandoned)
	l.arrived = nil
	return slices.Clone(l.parked)
}

// Read returns a get or a list that is waiting, or nil. It leaves the order of the others open.
func (l *Layer) Read() *Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range slices.Concat(l.parked, l.arrived) {
		reads := r.info.Verb == "get" || r.info.Verb == "list"
		if reads && r.info.Subresource == "" && !r.Incidental() && !r.abandoned() {
			return r
		}
	}
	return nil
}

func (r *Request) abandoned() bool { return r.link.Severed() || r.http.Context().Err() != nil }

// Release lets the request pass. A matching Rule overrides the outcome.
func (r *Request) Release(outcome Outcome) {
	l := r.link.layer
	l.mu.Lock()
	isThis := func(o *Request) bool { return o == r }
	l.parked, l.arrived = slices.DeleteFunc(l.parked, isThis), slices.DeleteFunc(l.arrived, isThis)
	outcome = cmp.Or(l.ruling(r), outcome)
	l.mu.Unlock()
	if !r.Incidental() {
		l.record.Record(history.Request{Actor: r.link.actor, Verb: r.info.Verb, Resource: r.resource(), Name: r.info.Name})
	}
	if outcome != Answer {
		l.record.Record(history.Fault{Kind: outcome.faultKind(), Verb: r.info.Verb, Text: string(outcome) + " on " + r.String()})
	}
	r.outcome <- outcome
}

func (r *Request) serve(w http.ResponseWriter) {
	l := r.link.layer
	outcome, released := r.park()
	if !released {
		panic(http.ErrAbortHandler)
	}
	switch outcome {
	case Answer:
		r.answer(r.notingDenial(w))
	case Error:
		refuse(w, apierrors.NewInternalError(errors.New("fault injected by rollcheck")))
	case Conflict:
		resource := schema.GroupResource{Group: r.info.APIGroup, Resource: r.info.Resource}
		refuse(w, apierrors.NewConflict(resource, r.info.Name, errors.New(modifiedMeanwhile)))
	case Throttled:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
	case Timeout:
		refuse(w, apierrors.NewTimeoutError("request did not complete within the allotted timeout", 0))
	case LostReply, Crash:
		if r.Writes() && !memwire.IsUpgrade(r.http) {
			l.cluster.ServeHTTP(httptest.NewRecorder(), r.http)
		}
		if outcome == Crash {
			r.link.Sever()
		}
		panic(http.ErrAbortHandler)
	}
}

// modifiedMeanwhile is as an API server has it, since operators look for these words.
const modifiedMeanwhile = "the object has been modified; please apply your changes to the latest version and try again"

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := statusOf(err)
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // Nobody is left to tell if the client has gone.
}

// park is false if the request was given up before its turn.
func (r *Request) park() (_ Outcome, released bool) {
	l := r.link.layer
	l.mu.Lock()
	l.arrived = append(l.arrived, r)
	l.mu.Unlock()
	l.wake()
	select {
	case outcome := <-r.outcome:
		return outcome, true
	case <-r.link.severed:
	case <-r.http.Context().Done():
	}
	return Answer, false
}

func (r *Request) answer(w http.ResponseWriter) {
	if r.info.Verb == "watch" {
		r.watch(w)
		return
	}
	l := r.link.layer
	// A stream may stay open for good, as a watch does.
	if !memwire.IsUpgrade(r.http) {
		l.answering.Add(1)
		defer l.answering.Add(-1)
	}
	l.cluster.ServeHTTP(w, r.http)
}

func statusOf(err *apierrors.StatusError) *metav1.Status {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	return &status
}
