package runner

import "github.com/rollcheck/rollcheck/internal/run/fault"

// Making sure that a command is idle costs more than most of its requests do. Under the ordinary
// schedule, where no choice depends on it, that is left out in two cases.

// mostPromptReads bounds the reads that are answered in a row, so that a command that only
// polls holds up no write, and is seen to spin.
const mostPromptReads = 200

// awaitIdle returns when the next move can be chosen.
func (s *scheduler) awaitIdle() {
	if s.env.commands == nil || !s.chooser.ordinary() || s.onlyAnswers {
		s.env.clock.Idle()
		return
	}
	for !s.clusterGoesOn() {
		var read *fault.Request
		s.env.clock.IdleUnless(func() bool {
			read = s.promptRead()
			return read != nil
		})
		if read == nil {
			return
		}
		s.promptReads++
		s.answer(read)
	}
}

// clusterGoesOn tells whether the cluster has a move of its own to make. A command hears of all
// that happens at one instant together, which spares it most of its reconciles.
func (s *scheduler) clusterGoesOn() bool {
	s.env.clock.IdleHere()
	deliveries, _ := s.deliveries()
	steps, _ := s.actorSteps()
	return len(deliveries)+len(steps) > 0 && !s.meter.tooLarge()
}

// promptRead returns a read that can be answered while the command is still at work, or nil. The
// cluster stands still until the next write is let pass, so the answer is the same as it would be
// later.
func (s *scheduler) promptRead() *fault.Request {
	if s.promptReads >= mostPromptReads {
		return nil
	}
	return s.wire.Read()
}
