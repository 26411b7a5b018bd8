package runner

import (
	"testing"
	"time"
)

func TestARenewalThatIsOverdueIsUnderWay(t *testing.T) {
	start := time.Now()
	var r renewals
	if r.underWay(start) {
		t.Error("an operator with no lease is renewing it")
	}
	// It is elected, renews at once, then after its period, and then after a stride.
	for _, at := range []time.Duration{0, time.Millisecond, 2 * time.Second, time.Hour} {
		r.note(start.Add(at))
	}
	for _, c := range []struct {
		since time.Duration
		want  bool
	}{{time.Second, false}, {2 * time.Second, true}, {time.Minute, true}, {3 * time.Minute, false}} {
		if got := r.underWay(start.Add(time.Hour + c.since)); got != c.want {
			t.Errorf("%v after the last renewal: got %t, want %t", c.since, got, c.want)
		}
	}
}
