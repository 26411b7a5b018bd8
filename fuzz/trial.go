package fuzz

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/workers"
	"github.com/rollcheck/rollcheck/sim"
)

// trial is a scenario file to run. What runs is always the text, so that what is
// saved is what ran.
type trial struct {
	File, Text string
	// Screen is for a run that is not expected to have findings, and Prove for one of
	// the tour; see probe.Probe.
	Screen, Prove bool
}

func trialOf(d draft.Draft, screen bool) trial {
	return trial{File: "generated.yaml", Text: string(d.YAML("")), Screen: screen}
}

// outcome is what came of a trial, in a form that can leave a worker process.
type outcome struct {
	sim.Result
	Seen coverage.Sighting
	Hung bool
	// Idle and CannotTell are the probe's.
	Idle       string
	CannotTell []string
	// Error is set if the trial could not be run at all.
	Error string
}

func (s *subject) perform(ctx context.Context, t trial) outcome {
	scenario, err := sim.Parse(t.File, []byte(t.Text))
	if err != nil {
		return outcome{Result: sim.Result{Verdict: sim.Inconclusive, Doubts: []string{"a generated scenario does not load: " + err.Error()}}}
	}
	p := probe.Probe{Screen: t.Screen, Prove: t.Prove}
	result, err := sim.Run(probe.With(ctx, &p), scenario, s.Sim)
	if err != nil {
		return outcome{Error: err.Error()}
	}
	o := outcome{Result: *result, Seen: coverage.Read(p.History, s.releases), Hung: p.Hung, Idle: p.Idle, CannotTell: p.CannotTell}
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
	switch {
	case !died:
		return o, err
	case death.Killed || len(p.Sim.Checks) > 0 && !slices.Contains(p.Sim.Checks, sim.Crash):
		o.Verdict, o.Doubts = sim.Inconclusive, []string{death.Error()}
	default:
		o.Verdict, o.Findings = sim.Findings, []sim.Finding{crashOf(death, t)}
	}
	return o, nil
}

var stackFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t\S*/(\S+:\d+)`)

// crashOf blames the operator for a panic in a goroutine of its own, or an exit.
func crashOf(death *workers.Death, t trial) sim.Finding {
	f := sim.Finding{Check: sim.Crash, Summary: "the operator ended its process with " + death.Status, Step: sim.Step{File: t.File}}
	lines := strings.Split(strings.TrimSpace(death.Output), "\n")
	frames := stackFrame.FindAllStringSubmatch(death.Output, 5)
	if len(frames) == 0 {
		f.Notes = []string{"it last printed: " + lines[len(lines)-1]}
		return f
	}
	f.Summary = "the operator ended its process: " + lines[0]
	for _, frame := range frames {
		f.Notes = append(f.Notes, "in "+frame[1][strings.LastIndex(frame[1], "/")+1:]+" ("+frame[2]+")")
	}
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

func (o outcome) hasAll(findings []sim.Finding) bool {
	return !slices.ContainsFunc(findings, func(f sim.Finding) bool { return o.indexOf(f) < 0 })
}

// indexOf finds the finding with another's symptom.
func (o outcome) indexOf(like sim.Finding) int {
	return slices.IndexFunc(o.Findings, func(f sim.Finding) bool { return symptom(f) == symptom(like) })
}
