package runner

import (
	"context"
	"time"
)

// clock is the time that a run is on: a bubble's, or the wall's.
type clock interface {
	// Wait returns once nothing else is running, where that can be known.
	Wait()
	Interrupted() bool
	OnStall(unblock func() bool)
}

// wallClock is for commands and real clusters.
type wallClock struct{ ctx context.Context }

func (wallClock) Wait()               {}
func (c wallClock) Interrupted() bool { return c.ctx.Err() != nil }
func (wallClock) OnStall(func() bool) {}

// tempo is how long things take on a clock.
type tempo struct {
	// speed is how many times faster than on a real cluster pods start.
	speed int
	// The operator's pod is given gracePeriod to stop, and restarted after a
	// back-off that doubles.
	gracePeriod, restartBackOff, longestBackOff time.Duration
	// startLimit is how long it may take to start, and startAttempts how often
	// it may exit meanwhile.
	startLimit    time.Duration
	startAttempts int
	// answerLimit is how long a request of the user's may take.
	answerLimit time.Duration
	// repeats is how often one step may have one pod replaced before that is churn.
	repeats int
}

// virtualTempo is a kubelet's. Its startLimit outlasts the two minutes that a
// controller waits for its cache.
var virtualTempo = tempo{
	speed: 1, gracePeriod: 30 * time.Second, restartBackOff: 10 * time.Second, longestBackOff: 5 * time.Minute,
	startLimit: 5 * time.Minute, startAttempts: 3, answerLimit: time.Hour, repeats: 40,
}

// wallTempo waits for the operator, and for nothing that is only simulated.
var wallTempo = tempo{
	speed: CommandSpeed, gracePeriod: 5 * time.Second, restartBackOff: 50 * time.Millisecond, longestBackOff: 2 * time.Second,
	startLimit: 2 * time.Minute, startAttempts: 4, answerLimit: 2 * time.Minute, repeats: 40,
}

// realTempo is for real clusters. Its speed only shortens the limits of waits.
var realTempo = func() tempo {
	t := wallTempo
	t.speed, t.repeats = 12, 12
	return t
}()

// CommandSpeed is how many times faster than on a real cluster a command's pods start.
const CommandSpeed = 40
