package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// patientFactor is how much longer the waits are in a run that confirms another.
const patientFactor = 8

// confirm runs a command's scenario again with longer waits.
func (p *plan) confirm(ctx context.Context, first *Result) (*Result, error) {
	hasty := p.Quiet
	p.Quiet, p.confirming = patientFactor*hasty, true
	suspect := first.Findings[slices.IndexFunc(first.Findings, needsConfirmation)]
	p.tell("starting over with waits of %v, to confirm %s: %s", p.Quiet, suspect.Check, suspect.Summary)
	second, err := p.perform(ctx)
	if err != nil {
		return nil, err
	}
	return combine(first, second, hasty), nil
}

// combine returns the result of two runs, of which the first had a short quiet period.
// What that alone found is still a finding, with its rate, unless the second shows the
// operator to be slow enough to explain it.
func combine(first, second *Result, hasty time.Duration) *Result {
	pause := longestPause(second.History)
	var once []finding.Finding
	for _, f := range first.Findings {
		switch {
		case slices.ContainsFunc(second.Findings, recurrenceOf(f)):
		case f.NeedsConfirmation && pause > hasty:
			second.Notes = append(second.Notes, fmt.Sprintf(
				"seen in 1 of 2 runs, and put down to slowness, since the operator waits %v before it acts (raise --quiet-period): %s: %s",
				pause.Round(100*time.Millisecond), f.Check, f.Summary))
		default:
			f.Notes = append(slices.Clip(f.Notes), "seen in 1 of 2 runs")
			once = append(once, f)
		}
	}
	if len(once) == 0 {
		return second
	}
	// The first run's history is the one that shows them.
	first.Findings, first.Notes = slices.Concat(once, second.Findings), second.Notes
	slices.SortStableFunc(first.Findings, func(a, b finding.Finding) int { return cmp.Compare(a.Step.Number, b.Step.Number) })
	return first
}

// recurrenceOf returns a test for the same finding in another run.
func recurrenceOf(f finding.Finding) func(finding.Finding) bool {
	return func(again finding.Finding) bool { return again.Check == f.Check && again.Step.Number == f.Step.Number }
}

// longestPause returns the longest that the operator let the cluster lie still before it
// changed something.
func longestPause(h history.History) (longest time.Duration) {
	var last time.Duration
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Step:
			last = e.At
		case history.Write:
			byOperator := history.IsOperator(fact.Actor)
			if byOperator && fact.Substantial() {
				longest = max(longest, e.At-last)
			}
			byCluster := !byOperator && !history.Chatter(fact.Key)
			if fact.Substantial() || byCluster {
				last = e.At
			}
		}
	}
	return longest
}

// worthReplaying is false for commands, real clusters and stored state, where a run may take
// long, unless the user asks.
func (p *plan) worthReplaying(result *Result) bool {
	if result.Verdict != Findings || result.Hung {
		return false
	}
	quick := p.repeatsExactly() && p.story.State == nil
	return quick || p.Repeat > 0
}

// replay tells how far a run with findings can be relied on to repeat. On virtual time one
// more run is enough if it is the same. It need not be: the operator's own map order, for
// one, is not the scheduler's to decide.
func (p *plan) replay(ctx context.Context, first *Result) (*Replay, error) {
	const runsIfSame, runsIfDifferent = 2, 10
	p.Log, p.shortcuts.Replay = nil, true
	replay := &Replay{Runs: 1, Reproduced: 1}
	wanted := runsIfSame
	if !p.repeatsExactly() {
		wanted = 1 + p.Repeat
		replay.Difference = "a command's threads and a real cluster go their own way"
	}
	for replay.Runs < wanted {
		again, err := p.perform(ctx)
		if err != nil {
			return nil, err
		}
		replay.Runs++
		if slices.ContainsFunc(again.Findings, func(f finding.Finding) bool { return f.Check == first.Findings[0].Check }) {
			replay.Reproduced++
		}
		if replay.Difference == "" {
			replay.Difference = history.FirstDifference(first.History, again.History)
			if replay.Difference != "" {
				wanted = runsIfDifferent
			}
		}
		if again.Hung {
			break
		}
	}
	return replay, nil
}
