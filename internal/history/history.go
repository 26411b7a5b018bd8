// Package history records what happened in a run: every step, write and
// delivery, with its actor. The checks read nothing else.
package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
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
	objects := json.NewEncoder(sum)
	for _, e := range h {
		if !reproducible(e.Fact) {
			continue
		}
		fmt.Fprintln(sum, e)
		if w, ok := e.Fact.(Write); ok {
			_ = objects.Encode(w.After) // Stored objects encode, and a hash takes all it is given.
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Lines returns the facts that Hash covers, a line each.
func (h History) Lines() (lines []string) {
	for _, e := range h {
		if reproducible(e.Fact) {
			lines = append(lines, e.String())
		}
	}
	return lines
}

// reproducible leaves out what goroutines report without the scheduler's leave:
// log lines, panics, and events, which client-go merges as they race.
func reproducible(f Fact) bool {
	switch f := f.(type) {
	case Complaint, Panic:
		return false
	case Write:
		return f.Key.Kind != "Event"
	case Refusal:
		return f.Key.Kind != "Event"
	}
	return true
}
