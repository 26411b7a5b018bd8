package fuzz

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/draft"
	"github.com/rollcheck/rollcheck/internal/probe"
	"github.com/rollcheck/rollcheck/internal/reach"
	"github.com/rollcheck/rollcheck/internal/workers"
	"github.com/rollcheck/rollcheck/sim"
)

// trial is a scenario file to run. What runs is always the text, so that what is
// saved is what ran.
type trial struct {
	File, Text string
	// Screen is for a run that is not expected to have findings; see probe.Probe.
	Screen bool
}

func trialOf(d draft.Draft, screen bool) trial {
	return trial{"generated.yaml", string(d.YAML("")), screen}
}

// outcome is what came of a trial, in a form that can leave a worker process.
type outcome struct {
	sim.Result
	Seen reach.Sighting
	Hung bool
	// Error is set if the trial could not be run at all.
	Error string
}

func (s *subject) perform(ctx context.Context, t trial) outcome {
	scenario, err := sim.Parse(t.File, []byte(t.Text))
	if err != nil {
		return outcome{Result: sim.Result{Verdict: sim.Inconclusive, Doubts: []string{"a generated scenario does not load: " + err.Error()}}}
	}
	p := probe.Probe{Screen: t.Screen}
	result, err := sim.Run(probe.With(ctx, &p), scenario, s.Sim)
	if err != nil {
		return outcome{Error: err.Error()}
	}
	o := outcome{Result: *result, Seen: reach.Read(p.History, s.releases), Hung: p.Hung}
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
func (p *pool) try(ctx context.Context, d draft.Draft) (_ draft.Draft, o outcome, err error) {
	const repairs = 3
	for n := 0; ; n++ {
		o, err = p.run(ctx, trialOf(d, true))
		at := o.Seen.Stopped - 1
		if err != nil || at < 0 || at >= len(d.Steps) || at <= d.Install() || n > repairs {
			return d, o, err
		}
		if n == repairs || len(o.Findings) > 0 {
			d = d.Replace(at, len(d.Steps))
		} else {
			d = d.Replace(at, at+1)
		}
	}
}
