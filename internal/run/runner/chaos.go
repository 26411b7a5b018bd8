package runner

import (
	"fmt"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
)

// faultsPerStep bounds random faults, so that each step can settle in the end.
const faultsPerStep = 8

// The odds, per move, of each random fault: one in so many.
const (
	watchLags     = 40
	watchExpires  = 160
	actorLags     = 80
	requestFails  = 20
	processUpsets = 60
)

func (s *scheduler) beginStep(text string, faults bool) {
	s.meter.beginStep()
	s.reseed()
	if s.policy.Seed != 0 {
		s.Choices = s.policy.choicesFor(text)
	}
	s.policy.lagsLeft = lagsPerStep
	if s.faultsLeft = 0; faults || s.policy.Faults {
		s.faultsLeft = faultsPerStep
	}
}

func (s *scheduler) strikes(odds int) bool {
	if s.faultsLeft == 0 || !s.Choices.OneIn(odds) {
		return false
	}
	s.faultsLeft--
	// The client will draw a back-off, which must not depend on earlier races.
	s.reseed()
	return true
}

// reseed makes the libraries' next random draws independent of how many they
// have made, which goroutines that race to their end can change.
func (s *scheduler) reseed() {
	s.reseeds++
	inprocess.Seed(int64(s.Seed)<<20 + s.reseeds)
}

// lag is between a tenth of a second and a quarter of a minute.
func (s *scheduler) lag() time.Duration { return 100 * time.Millisecond << s.Choices.Pick(8) }

func (s *scheduler) strikeWatch(stream *fault.Stream) bool {
	switch {
	case s.strikes(watchLags):
		stream.Lag(s.lag())
	case s.strikes(watchExpires):
		stream.Expire()
	default:
		return false
	}
	return true
}

// strikeActor returns until when a built-in actor lags, or zero.
func (s *scheduler) strikeActor(a *actor.Actor) time.Time {
	if !s.strikes(actorLags) {
		return time.Time{}
	}
	lag := s.lag()
	s.record.Record(history.Fault{Text: fmt.Sprint(a.Name(), " lags by ", lag)})
	return time.Now().Add(lag)
}

func (s *scheduler) strikeRequest(request *fault.Request) fault.Outcome {
	switch {
	case !s.strikes(requestFails):
		return fault.Answer
	case !request.Writes():
		return fault.Error
	}
	outcomes := []fault.Outcome{fault.Error, fault.LostReply, fault.Crash}
	return outcomes[s.Choices.Pick(len(outcomes))]
}

func (s *scheduler) strikeProcess() bool {
	if !s.supervisor.running() || !s.strikes(processUpsets) {
		return false
	}
	upsets := []func(){s.supervisor.resync, s.supervisor.restart, s.supervisor.crash}
	upsets[s.Choices.Pick(len(upsets))]()
	return true
}
