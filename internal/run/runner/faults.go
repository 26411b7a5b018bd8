package runner

import (
	"fmt"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// The odds, per move, of each random fault: one in so many.
const (
	watchLags     = 40
	watchExpires  = 160
	actorLags     = 80
	requestFails  = 20
	processUpsets = 60
)

// strikeWatch may make a watch lag or expire, in place of a delivery.
func (s *scheduler) strikeWatch(stream *fault.Stream) bool {
	switch {
	case s.chooser.fallsBehind(watchLane(stream)), s.chooser.strikes(watchLags):
		stream.Lag(s.chooser.lag())
	case s.chooser.strikes(watchExpires):
		stream.Expire()
	default:
		return false
	}
	return true
}

// strikeActor may make a built-in controller lag, in place of a step.
func (s *scheduler) strikeActor(a *actorState) bool {
	if !s.chooser.strikes(actorLags) {
		return false
	}
	lag := s.chooser.lag()
	s.env.record.Record(history.Fault{Kind: history.ControllerLagged, Text: fmt.Sprint(a.Name(), " lags by ", lag)})
	a.lagsUntil = s.env.clock.Now().Add(lag)
	return true
}

// strikeRequest decides what becomes of one of the operator's requests.
func (s *scheduler) strikeRequest(request *fault.Request) fault.Outcome {
	switch {
	case !s.chooser.strikes(requestFails):
		return fault.Answer
	case !request.Writes():
		return fault.Error
	}
	outcomes := []fault.Outcome{fault.Error, fault.LostReply, fault.Crash}
	return outcomes[s.chooser.stream.Pick(len(outcomes))]
}

// strikeProcess may make the operator resync, restart or crash, in place of a move.
func (s *scheduler) strikeProcess() bool {
	if !s.supervisor.running() || !s.chooser.strikes(processUpsets) {
		return false
	}
	upsets := []func(){s.supervisor.resync, s.supervisor.restart, s.supervisor.crash}
	upsets[s.chooser.stream.Pick(len(upsets))]()
	return true
}
