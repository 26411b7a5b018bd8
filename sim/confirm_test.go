package sim

import (
	"strings"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

func TestWhatOnlyTheFirstRunFound(t *testing.T) {
	for name, c := range map[string]struct {
		finding Finding
		// pause is how long the operator waits before it acts, in the second run.
		pause time.Duration
		kept  bool
	}{
		"a restart":                          {Finding{Check: SpuriousRollout}, 0, true},
		"a restart by a slow operator":       {Finding{Check: SpuriousRollout}, 3 * time.Second, true},
		"a missed rollout":                   {Finding{Check: MissedRollout}, 0, true},
		"a rollout that was only slow":       {Finding{Check: MissedRollout}, 3 * time.Second, false},
		"a rollout that came in a next step": {Finding{Check: SpuriousRollout, late: true}, 3 * time.Second, false},
	} {
		b := historytest.New()
		b.Release("v1")
		b.Wait(c.pause)
		b.Put(b.Operator(), historytest.Pod(historytest.Meta("demo"), "app:1"))
		result := combine(&Result{Verdict: Findings, Findings: []Finding{c.finding}}, &Result{Verdict: Passed, history: b.History()}, time.Second)
		if result.Verdict == Findings != c.kept || !strings.Contains(result.String(), "seen in 1 of 2 runs") {
			t.Errorf("%s: %s", name, result)
		}
	}
}
