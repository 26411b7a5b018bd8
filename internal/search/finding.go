package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/shrink"
)

// Finding is something that went wrong, and the scenario that shows it.
type Finding struct {
	finding.Finding
	// Scenario is the path of the file, and Steps its length.
	Scenario string `json:"scenario"`
	Steps    int    `json:"steps"`
	// Shrunk is false if the search was interrupted before it had done that, or if it
	// had stopped at another finding.
	Shrunk bool `json:"shrunk"`
	// Replay tells how many runs of the file showed the finding.
	Replay engine.Replay `json:"replay"`
	// Rerun is the command that replays it, if the Plan gave one.
	Rerun string `json:"rerun,omitempty"`
	// Run and Seconds are how far into its search it was first found.
	Run     int     `json:"run"`
	Seconds float64 `json:"seconds"`
}

func (f Finding) String() string {
	text := fmt.Sprintf("%s\n  saved   %s (%d steps", f.Finding, f.Scenario, f.Steps)
	if !f.Shrunk {
		text += "; not fully shrunk"
	}
	if f.Replay.Runs > 0 {
		text += fmt.Sprintf("; %d of %d replays show it", f.Replay.Reproduced, f.Replay.Runs)
	}
	text += ")"
	if f.Rerun != "" {
		text += "\n  rerun   " + f.Rerun
	}
	return text
}

// signature is the same for findings that are reported as one: those with one
// symptom, after one kind of step. A crash is the same crash after any.
func signature(f finding.Finding) string {
	if f.Check == check.Crash {
		return f.Symptom + afterStep
	}
	return f.Symptom + afterStep + f.Step.Kind
}

const afterStep = ", after "

// lead is a finding, and the shortest scenario for it so far.
type lead struct {
	Finding
	Draft draft.Draft `json:"draft"`
	// Signatures has those of the runs that have led here.
	Signatures []string `json:"signatures"`
	// Stops is set if the finding was seen only beside a step that fails.
	Stops bool `json:"stops,omitempty"`
}

// newLead names the scenario's file, in a folder. rerun may be nil.
func newLead(f finding.Finding, d draft.Draft, o outcome, dir string, rerun func(string) string) *lead {
	l := &lead{Draft: d, Signatures: []string{signature(f)}, Stops: o.Seen.Stopped > 0}
	l.Finding.Finding, l.Steps = f, len(d.Steps)
	l.Scenario = filepath.Join(dir, fmt.Sprintf("%s-%s.yaml", f.Check, digest(l.Signatures, d)))
	if rerun != nil {
		l.Rerun = rerun(l.Scenario)
	}
	return l
}

func (l *lead) file() trial {
	comment := fmt.Sprintf("%s: %s\n", l.Check, strings.ReplaceAll(l.Summary, "\n", " "))
	if l.Rerun != "" {
		comment += "\n  " + l.Rerun
	}
	return trial{File: l.Scenario, Text: string(l.Draft.YAML(comment)), Replay: true}
}

func (l *lead) save() error { return writeFile(l.Scenario, []byte(l.file().Text)) }

// shownBy takes an outcome's account of the finding, if it has one.
func (l *lead) shownBy(o outcome) bool {
	i := o.indexOf(l.Finding.Finding)
	// A step that fails is noise in a scenario, unless it is part of what goes wrong.
	mayStop := l.Stops || l.Check == check.Crash
	noisy := o.Seen.Stopped > 0 && !mayStop
	if i < 0 || noisy {
		return false
	}
	l.Finding.Finding = o.Findings[i]
	return true
}

// refine shrinks a lead for at most a while, and then replays it. If ctx ends
// first, it returns what it has.
func (p *pool) refine(ctx context.Context, l lead, limit time.Duration) lead {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	shrink.Shrink(bounded, l.Draft, shrink.Test{ShowsAfter: l.Step.Number, Lags: p.Lags(), Allows: p.Allows, Holds: func(d draft.Draft) bool {
		o, err := p.run(bounded, trialOf(d, false))
		if err != nil || !l.shownBy(o) {
			return false
		}
		l.Draft, l.Steps = d, len(d.Steps)
		return true
	}})
	l.Replay = p.replay(ctx, &l, limit/2)
	l.Shrunk = ctx.Err() == nil
	return l
}

// How often a scenario is replayed, and how often even if that takes long.
const replays, fewestReplays = 20, 2

// replay runs the file itself, so that the finding has its lines.
func (p *pool) replay(ctx context.Context, l *lead, limit time.Duration) (r engine.Replay) {
	for start := time.Now(); r.Runs < replays; r.Runs++ {
		if r.Runs >= fewestReplays && time.Since(start) >= limit {
			break
		}
		o, err := p.run(ctx, l.file())
		if err != nil {
			break
		}
		if l.shownBy(o) {
			r.Reproduced++
		}
	}
	return r
}

// writeFile leaves either the old contents or the new, however the process ends.
func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return atomicwriter.WriteFile(name, data, 0o600)
}
