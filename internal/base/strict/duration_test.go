package strict

import (
	"testing"
	"time"
)

func TestADurationMayBeginWithDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"1.5s": 1500 * time.Millisecond, "90d": 90 * day, "1d12h": 36 * time.Hour, "366d": 366 * day} {
		if got, err := Duration(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "5", "-1s", "1.5d", "12h1d", "367d", "9999d"} {
		if got, err := Duration(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
