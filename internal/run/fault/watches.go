package fault

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// All stands for every watched resource.
const All = "*"

// Deliverable returns the streams that have an event due, and when the next of
// the others will; that is zero if none will. Held streams are in neither.
func (l *Layer) Deliverable() (due []*Stream, next time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	for _, s := range l.streams {
		if len(s.pending) == 0 || l.held.Has(s.Resource()) || l.held.Has(All) {
			continue
		}
		at := s.pending[0].due
		if s.lagsUntil.After(at) {
			at = s.lagsUntil
		}
		if !at.After(now) {
			due = append(due, s)
		} else if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return due, next
}

// Streams returns the open watches of a resource, or of All.
func (l *Layer) Streams(resource string) []*Stream {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.streams), func(s *Stream) bool {
		return resource != All && s.Resource() != resource
	})
}

// CheckWatched fails if no process has ever watched a resource, since a fault
// on that watch would test nothing.
func (l *Layer) CheckWatched(resource string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	anyWillDo := resource == All && len(l.everOpen) > 0
	if l.everOpen.Has(resource) || anyWillDo {
		return nil
	}
	return fmt.Errorf("the operator does not watch %q; it watches [%s]", resource, strings.Join(sets.List(l.everOpen), ", "))
}

// Hold stops deliveries on a resource's watches, present and future.
func (l *Layer) Hold(resource string) { l.locked(func() { l.held.Insert(resource) }) }

// Unhold ends a Hold, and tells whether there was one. All ends every one.
func (l *Layer) Unhold(resource string) (was bool) {
	l.locked(func() {
		if resource == All {
			was = len(l.held) > 0
			clear(l.held)
			return
		}
		was = l.held.Has(resource)
		l.held.Delete(resource)
	})
	return was
}

// Holding tells whether any watch is held.
func (l *Layer) Holding() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.held) > 0
}

// Delay makes each later event on a resource's watches that late.
func (l *Layer) Delay(resource string, by time.Duration) {
	l.locked(func() { l.delays[resource] = by })
}

func (l *Layer) delayOf(s *Stream) time.Duration { return max(l.delays[s.Resource()], l.delays[All]) }

// Behind is how long it may take until processes have heard of all that is written by now, holds
// aside. A watch that has ended may take as long as reopening to come back.
func (l *Layer) Behind(reopening time.Duration) time.Duration {
	longest := l.LongestDelay()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.streams {
		longest = max(longest, time.Until(s.lagsUntil))
		if link := s.request.link; link.watches < link.mostWatches {
			longest = max(longest, reopening)
		}
	}
	return longest
}

// LongestDelay is the most that any Delay in force holds an event up.
func (l *Layer) LongestDelay() (longest time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, by := range l.delays {
		longest = max(longest, by)
	}
	return longest
}
