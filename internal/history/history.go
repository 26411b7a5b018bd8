package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// History is the events of one run, in order. An event's index is its moment.
type History []Event

// Event is a fact and when it came about.
type Event struct {
	// At is the time since the run began.
	At time.Duration
	Fact
}

func (e Event) String() string { return fmt.Sprintf("%12s  %s", e.At, e.Fact) }

// Hash identifies a history, down to the contents of each write. Two runs with
// one hash did the same things at the same times.
func (h History) Hash() string {
	sum := sha256.New()
	for _, e := range h.reproducible() {
		sum.Write(e.whole())
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// FirstDifference says where two histories part, or is empty if they do not.
func FirstDifference(a, b History) string {
	a, b = a.reproducible(), b.reproducible()
	for i := range min(len(a), len(b)) {
		switch {
		case a[i].String() != b[i].String():
			return fmt.Sprintf("at %v, one run has %q and another %q", a[i].At, a[i].Fact, b[i].Fact)
		case !bytes.Equal(a[i].whole(), b[i].whole()):
			return fmt.Sprintf("at %v, %q wrote different contents", a[i].At, a[i].Fact)
		}
	}
	if len(a) != len(b) {
		return "one run went on after another had ended"
	}
	return ""
}

func (e Event) whole() []byte {
	text := fmt.Appendln(nil, e)
	if w, ok := e.Fact.(Write); ok {
		object, _ := json.Marshal(w.After) // Stored objects encode.
		text = append(text, object...)
	}
	return text
}

// reproducible leaves out what goroutines report without the scheduler's leave:
// log lines, panics, and events, which client-go merges as they race.
func (h History) reproducible() History {
	return slices.DeleteFunc(slices.Clone(h), func(e Event) bool {
		switch f := e.Fact.(type) {
		case Complaint, Panic:
			return true
		case Write:
			return f.Key.Kind == "Event"
		case Denial:
			return f.Resource == "events"
		case Refusal:
			return f.Key.Kind == "Event"
		}
		return false
	})
}

// Scenario returns the history up to where the probing begins.
func (h History) Scenario() History {
	end := slices.IndexFunc(h, func(e Event) bool {
		_, is := e.Fact.(Probing)
		return is
	})
	if end < 0 {
		return h
	}
	return h[:end:end]
}
