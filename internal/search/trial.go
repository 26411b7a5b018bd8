package search

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/workers"
)

// trial is a scenario file to run. What runs is always the text, so that what is
// saved is what ran.
type trial struct {
	File, Text string
	// Screen is for a run that is not expected to have findings, and Prove for one of
	// the tour; see engine.Shortcuts.
	Screen, Prove, Replay bool
}

func trialOf(d draft.Draft, screen bool) trial {
	return trial{File: "generated.yaml", Text: string(d.YAML("")), Screen: screen}
}

// outcome is what came of a trial, in a form that can leave a worker process.
type outcome struct {
	engine.Result
	Seen coverage.Sighting
	// These are the Result's, which its JSON form leaves out.
	Hung               bool
	Idle               string
	CannotTell, NotSet []string
	// Error is set if the trial could not be run at all.
	Error string
}

func (s *subject) perform(ctx context.Context, t trial) outcome {
	story, err := scenario.Parse(manifest.Files{}, t.File, []byte(t.Text))
	if err != nil {
		return outcome{Result: engine.Result{Verdict: engine.Inconclusive, Doubts: []string{"a generated scenario does not load: " + err.Error()}}}
	}
	result, err := engine.Try(ctx, story, s.Engine, engine.Shortcuts{Screen: t.Screen, Sample: !t.Prove, Replay: t.Replay})
	if err != nil {
		return outcome{Error: err.Error()}
	}
	o := outcome{
		Result: *result, Seen: coverage.Read(result.History, s.releases),
		Hung: result.Hung, Idle: result.Idle, CannotTell: result.CannotTell, NotSet: result.NotSet,
	}
	if o.Hung {
		o.Seen.Stopped = 0
	}
	return o
}

// pool runs trials, each in a worker process that is free, or else here.
type pool struct {
	*subject
	idle chan *worker
}

type worker = workers.Worker[trial, outcome]

func newPool(s *subject, n int, command []string) *pool {
	p := &pool{subject: s}
	if len(command) > 0 {
		p.idle = make(chan *worker, n)
		for range n {
			p.idle <- &worker{Command: command}
		}
	}
	return p
}

func (p *pool) close() {
	for range cap(p.idle) {
		(<-p.idle).Close()
	}
}

func (p *pool) run(ctx context.Context, t trial) (o outcome, err error) {
	if p.idle == nil {
		o, err = p.perform(ctx, t), ctx.Err()
	} else {
		o, err = p.delegate(ctx, t)
	}
	if err == nil && o.Error != "" {
		err = errors.New(o.Error)
	}
	return o, err
}

func (p *pool) delegate(ctx context.Context, t trial) (outcome, error) {
	w := <-p.idle
	defer func() { p.idle <- w }()
	o, err := w.Call(ctx, t)
	if o.Hung {
		w.Close()
	}
	death, died := errors.AsType[*workers.Death](err)
	checksCrashes := len(p.Engine.Checks) == 0 || slices.Contains(p.Engine.Checks, check.Crash)
	switch {
	case !died:
		return o, err
	case death.Killed || !checksCrashes:
		o.Verdict, o.Doubts = engine.Inconclusive, []string{death.Error()}
	default:
		o.Verdict, o.Findings = engine.Findings, []finding.Finding{crashOf(death, t)}
	}
	return o, nil
}

var stackFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t\S*/(\S+:\d+)`)

// crashOf blames the operator for a panic in a goroutine of its own, or an exit.
func crashOf(death *workers.Death, t trial) finding.Finding {
	f := finding.Finding{Check: check.Crash, Summary: "the operator ended its process with " + death.Status, Step: finding.Step{File: t.File}}
	lines := strings.Split(strings.TrimSpace(death.Output), "\n")
	frames := stackFrame.FindAllStringSubmatch(death.Output, 5)
	if len(frames) == 0 {
		f.Notes = []string{"it last printed: " + lines[len(lines)-1]}
		f.Symptom = check.CrashSymptom("", f.Notes)
		return f
	}
	f.Summary = "the operator ended its process: " + lines[0]
	for _, frame := range frames {
		f.Notes = append(f.Notes, "in "+frame[1][strings.LastIndex(frame[1], "/")+1:]+" ("+frame[2]+")")
	}
	f.Symptom = check.CrashSymptom(lines[0], f.Notes)
	return f
}

// try runs a scenario. A step that cannot be performed, such as an edit that the
// API rejects, is no finding: it is left out, so that the rest can run.
func (p *pool) try(ctx context.Context, d draft.Draft, prove bool) (draft.Draft, outcome, error) {
	const repairs = 3
	run := func(d draft.Draft) (outcome, error) {
		t := trialOf(d, true)
		t.Prove = prove
		return p.run(ctx, t)
	}
	for n := 0; ; n++ {
		o, err := run(d)
		failed := o.Seen.Stopped - 1
		if err != nil || failed <= d.Install() || failed >= len(d.Steps) || n > repairs {
			return d, o, err
		}
		if len(o.Findings) > 0 {
			// The scenario is better without the step, but only if that loses no finding.
			shorter := d.Replace(failed, len(d.Steps))
			again, err := run(shorter)
			if err == nil && again.hasAll(o.Findings) {
				return shorter, again, nil
			}
			return d.Replace(failed+1, len(d.Steps)), o, nil
		}
		if n == repairs {
			d = d.Replace(failed, len(d.Steps))
		} else {
			d = d.Replace(failed, failed+1)
		}
	}
}

func (o outcome) hasAll(findings []finding.Finding) bool {
	return !slices.ContainsFunc(findings, func(f finding.Finding) bool { return o.indexOf(f) < 0 })
}

// indexOf finds the finding with another's symptom.
func (o outcome) indexOf(like finding.Finding) int {
	return slices.IndexFunc(o.Findings, func(f finding.Finding) bool { return f.Symptom == like.Symptom })
}
