package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

func TestWhatOnlyTheFirstRunFound(t *testing.T) {
	for name, c := range map[string]struct {
		finding finding.Finding
		// pause is how long the operator waits before it acts, in the second run.
		pause time.Duration
		kept  bool
	}{
		"a restart":                          {finding.Finding{Check: check.SpuriousRollout}, 0, true},
		"a restart by a slow operator":       {finding.Finding{Check: check.SpuriousRollout}, 3 * time.Second, true},
		"a missed rollout":                   {finding.Finding{Check: check.MissedRollout, NeedsConfirmation: true}, 0, true},
		"a rollout that was only slow":       {finding.Finding{Check: check.MissedRollout, NeedsConfirmation: true}, 3 * time.Second, false},
		"a rollout that came in a next step": {finding.Finding{Check: check.SpuriousRollout, NeedsConfirmation: true}, 3 * time.Second, false},
	} {
		b := historytest.New()
		b.Release("v1")
		b.Wait(c.pause)
		b.Put(b.Operator(), historytest.Pod(historytest.Meta("demo"), "app:1"))
		result := combine(&Result{Verdict: Findings, Findings: []finding.Finding{c.finding}}, &Result{Verdict: Passed, History: b.History()}, time.Second)
		if result.Verdict == Findings != c.kept || !strings.Contains(result.String(), "seen in 1 of 2 runs") {
			t.Errorf("%s: %s", name, result)
		}
	}
}
