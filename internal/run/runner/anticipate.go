package runner

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Anticipate returns what to call after each step of a run, to begin the twins that its
// checks will ask for while it goes on. A command's take seconds.
func (t *Twins) Anticipate() func(history.Step, history.History) {
	if !t.config.hasCommands() || !sandbox.Private() {
		return nil
	}
	t.sideBySide = true
	type progress struct {
		done history.Step
		history.History
	}
	// The calls may come from a bubble, whose goroutines would be on its clock.
	told := make(chan progress, len(t.scenario.Steps))
	t.ahead.Go(func() {
		for {
			select {
			case p := <-told:
				t.beginAfter(p.done, timeline.New(p.History))
			case <-t.ctx.Done():
				return
			}
		}
	})
	return func(done history.Step, h history.History) {
		if done.Number <= len(t.scenario.Steps) {
			told <- progress{done, h}
		}
	}
}

func (t *Twins) beginAfter(done history.Step, line *timeline.Timeline) {
	now := len(line.History) - 1
	inputs, setting := line.InputsAt(now), line.SettingAt(now)
	if len(inputs.Keys()) == 0 || t.scenario.State != nil {
		return
	}
	if t.scenario.Upgrade {
		// Its checks ask only what each new release makes of the objects that it takes over,
		// and of an edit of them.
		last := line.Edits[len(line.Edits)-1]
		edited := line.StepAt(last.At).Number == done.Number && slices.ContainsFunc(last.Changes, func(c fieldpath.Change) bool { return !timeline.IsMark(c) })
		if release, ok := t.actionAfter(done).(*step.Release); ok {
			setting.Release = release.Name
		} else if !edited {
			return
		}
	}
	t.ahead.Go(func() { _, _ = t.Of(setting, inputs) }) // Whoever needs it gets the error.
}

// actionAfter returns the next step's, or nil.
func (t *Twins) actionAfter(done history.Step) step.Action {
	if done.Number == len(t.scenario.Steps) {
		return nil
	}
	return t.scenario.Steps[done.Number].Action
}
