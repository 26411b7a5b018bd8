package runner

import "time"

// CommandSpeed is how many times faster than on a real cluster a command's pods start.
const CommandSpeed = 40

// mode is all that differs between runs on virtual time, of commands, and on real clusters.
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
	newSettler:       newExactSettler,
	throttles:        true,
}

const virtualStartLimit = 5 * time.Minute

// commandMode waits for the operator, and for nothing that is only simulated.
var commandMode = mode{
	speed:                  CommandSpeed,
	gracePeriod:            5 * time.Second,
	restartBackOff:         50 * time.Millisecond,
	longestBackOff:         2 * time.Second,
	startLimit:             2 * time.Minute,
	startAttempts:          4,
	answerLimit:            2 * time.Minute,
	replacementLimit:       40,
	newSettler:             newLullSettler,
	operatorRunsFree:       true,
	processesHoldResources: true,
}

// realMode is for real clusters. Its speed only shortens the limits of waits.
var realMode = func() mode {
	m := commandMode
	m.speed = 12
	m.replacementLimit = 12
	return m
}()
