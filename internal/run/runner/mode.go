package runner

import "time"

// WallSpeed is how many times faster than on a real cluster pods start, for a command on
// the wall clock.
const WallSpeed = 40

// mode is all that differs between runs in process, of commands on either clock, and on
// real clusters.
type mode struct {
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
	// replacementLimit is how often one step may have one pod replaced before that is churn.
	replacementLimit int

	// watch is how long an upgrade watches each release, unless the user says.
	watch time.Duration
	// longestWait is the most time that one step may let pass, or zero if there is no limit.
	longestWait time.Duration
	// For an exactSettler, quiet is how long nothing must be written, and horizon how long
	// after the step began.
	quiet, horizon time.Duration

	// newSettler returns what decides that a step is over.
	newSettler func(*scheduler, Config) settler
	// throttles is set where time stands still while anything is busy. An operator that
	// spins must then be slowed down, or no timer would ever fire.
	throttles bool
	// operatorRunsFree is set where the scheduler cannot keep the operator from acting
	// between two moves.
	operatorRunsFree bool
	// processesHoldResources is set where a process has leases and ports, which the next
	// one needs.
	processesHoldResources bool
}

// virtualMode has a kubelet's timings. Its startLimit outlasts the two minutes that a
// controller waits for its cache.
var virtualMode = mode{
	speed:            1,
	gracePeriod:      30 * time.Second,
	restartBackOff:   10 * time.Second,
	longestBackOff:   5 * time.Minute,
	startLimit:       virtualStartLimit,
	startAttempts:    3,
	answerLimit:      time.Hour,
	replacementLimit: 40,
	watch:            DefaultWatch,
	quiet:            20 * time.Minute, // It outlasts a work queue's longest back-off, of 1,000 seconds.
	newSettler:       newExactSettler,
	throttles:        true,
}

const virtualStartLimit = 5 * time.Minute

// DefaultWatch outlasts two of controller-runtime's resyncs, and any daily timer.
const DefaultWatch = 25 * time.Hour

// skippingMode is virtualMode for commands. Their work queues cannot be seen, so the horizon
// outlasts an hourly requeue. It stays far short of a resync, which would hide a lost event.
var skippingMode = func() mode {
	m := virtualMode
	m.horizon = 65 * time.Minute
	m.operatorRunsFree, m.processesHoldResources = true, true
	return m
}()

// wallMode is for commands on the wall clock. It waits for the operator, and for
// nothing that is only simulated.
var wallMode = mode{
	speed:                  WallSpeed,
	gracePeriod:            5 * time.Second,
	restartBackOff:         50 * time.Millisecond,
	longestBackOff:         2 * time.Second,
	startLimit:             2 * time.Minute,
	startAttempts:          4,
	answerLimit:            2 * time.Minute,
	replacementLimit:       40,
	watch:                  15 * time.Second,
	longestWait:            24 * time.Hour,
	newSettler:             newLullSettler,
	operatorRunsFree:       true,
	processesHoldResources: true,
}

// realMode is for real clusters. Its speed only shortens the limits of waits.
var realMode = func() mode {
	m := wallMode
	m.speed = 12
	m.replacementLimit = 12
	return m
}()
