package runner

import (
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
)

// A stride ends with every resync falling due at once. That can be more requests than the
// client's rate limiter lets through, and the rest then wait in it, each on a short timer. To
// stride past those would run out their deadlines, and fail reconciles that nothing is wrong with.
const (
	// leastBacklog is how many requests in a row may have emptied a limiter. It is half of
	// client-go's default burst, since leases and events go uncounted.
	leastBacklog = 5
	// longestThrottle is the longest gap between the requests of one backlog.
	longestThrottle = time.Second
)

// backlog follows a run of requests that come close together.
type backlog struct {
	count int
	seen  map[history.Request]bool
	// last is when the latest came, and lastNew the latest that was no repeat. Repeats do not
	// prolong a backlog, or a quick poll would be one for ever.
	last, lastNew time.Time
}

func (b *backlog) note(request history.Request, now time.Time) {
	if now.Sub(b.last) > longestThrottle {
		*b = backlog{seen: map[history.Request]bool{}}
	}
	b.count++
	b.last = now
	if !b.seen[request] {
		b.seen[request], b.lastNew = true, now
	}
}

// end returns until when more requests may be waiting in the client. It is zero if none can be.
func (b *backlog) end(now time.Time) time.Time {
	end := b.lastNew.Add(longestThrottle)
	if b.count < leastBacklog || !now.Before(end) {
		return time.Time{}
	}
	return end
}
