package history

import (
	"slices"
	"sync"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/redact"
)

// Recorder collects a history from many goroutines. It is a kube.Observer.
type Recorder struct {
	// Secrets has every value that a Secret of the run has had.
	*redact.Secrets
	start time.Time

	mu     sync.Mutex
	events History
	live   map[kube.Key]kube.Object
	closed bool
}

// NewRecorder starts a history now.
func NewRecorder(secrets *redact.Secrets) *Recorder {
	return &Recorder{Secrets: secrets, start: time.Now(), live: map[kube.Key]kube.Object{}}
}

// Record appends a fact.
func (r *Recorder) Record(f Fact) {
	at := time.Since(r.start)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.events = append(r.events, Event{at, f})
	if w, ok := f.(Write); ok && w.After != nil {
		r.live[w.Key] = w.After
		r.Learn(w.After)
	} else if ok {
		delete(r.live, w.Key)
	}
}

// Close ends the history. What happens as the run is torn down is no part of it.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}

// Wrote records a write. The operator's own pods are left out: they are nobody's to judge or to
// disturb.
func (r *Recorder) Wrote(w kube.Write) {
	if w.Key.Kind == "Deployment" || !kube.IsOperators(w.Object()) {
		r.Record(Write{w})
	}
}

// Refused records a refused write.
func (r *Recorder) Refused(refusal kube.Refusal) { r.Record(Refusal(refusal)) }

// Unmodelled records a doubt.
func (r *Recorder) Unmodelled(actor, what string) {
	r.Record(Doubt{actor + " needed something that is not modelled: " + what})
}

// History returns the events so far.
func (r *Recorder) History() History {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.events)
}

// Get returns an object as it is now, or nil.
func (r *Recorder) Get(key kube.Key) kube.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.live[key]
}

// Live returns the objects that exist now and whose key matches, by key.
func (r *Recorder) Live(match func(kube.Key) bool) (found []kube.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, o := range r.live {
		if match(key) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b kube.Object) int { return kube.KeyOf(a).Compare(kube.KeyOf(b)) })
	return found
}
