package timeskip

import (
	"testing"
	"time"
)

func TestOnlyAProcessWithNothingUnderWayIsAsleep(t *testing.T) {
	poller := wait{kind: polling, thread: 7, timeout: time.Minute}
	monitor, idle := wait{kind: parkedForAWhile}, wait{kind: parked}
	for name, c := range map[string]struct {
		waits []wait
		want  sight
	}{
		"waiting for a timer":       {[]wait{poller, monitor, idle}, sight{asleep, 7, time.Minute}},
		"with no timer":             {[]wait{{kind: polling, thread: 7, timeout: -time.Millisecond}, monitor}, sight{activity: asleep}},
		"with two pollers":          {[]wait{poller, {kind: polling, thread: 8, timeout: time.Second}, monitor}, sight{asleep, 8, time.Second}},
		"reading a terminal":        {[]wait{poller, monitor, {kind: inAnotherCall}}, sight{asleep, 7, time.Minute}},
		"only glancing at a socket": {[]wait{{kind: polling, thread: 7}, monitor}, sight{activity: computing}},
		"with a timeout of its own": {[]wait{poller, monitor, {kind: napping}}, sight{activity: waitingOnTheWall}},
		"newly in a system call":    {[]wait{poller, {kind: napping}, {kind: inAnotherCall}}, sight{activity: waitingOnTheWall}},
	} {
		if got := interpret(c.waits); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
