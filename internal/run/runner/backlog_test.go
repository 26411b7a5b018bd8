package runner

import (
	"strconv"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

func TestOnlyManyNewRequestsInARowAreABacklog(t *testing.T) {
	for name, c := range map[string]struct {
		requests, names int
		gap             time.Duration
		want            bool
	}{
		"throttled":    {requests: 30, names: 30, gap: 200 * time.Millisecond, want: true},
		"a few":        {requests: 4, names: 4},
		"a quick poll": {requests: 30, names: 2, gap: 200 * time.Millisecond},
		"far apart":    {requests: 30, names: 30, gap: 2 * time.Second},
	} {
		var b backlog
		now := time.Now()
		for i := range c.requests {
			b.note(history.Request{Verb: "get", Name: strconv.Itoa(i % c.names)}, now)
			now = now.Add(c.gap)
		}
		if got := !b.end(now).IsZero(); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
		if !b.end(now.Add(longestThrottle)).IsZero() {
			t.Errorf("%s: it never ends", name)
		}
	}
}
