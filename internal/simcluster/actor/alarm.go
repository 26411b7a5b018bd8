package actor

import "time"

// Alarm gathers the moments at which a Sync wants to run again.
type Alarm struct {
	now   time.Time
	after time.Duration
}

// NewAlarm reads the clock once, so that a whole Sync sees one moment.
func NewAlarm() *Alarm { return &Alarm{now: time.Now()} }

// Now is the moment at which the alarm was made.
func (a *Alarm) Now() time.Time { return a.now }

// Reached tells whether t has come, and otherwise sets the alarm for it.
func (a *Alarm) Reached(t time.Time) bool {
	wait := t.Sub(a.now)
	if wait > 0 && (a.after == 0 || wait < a.after) {
		a.after = wait
	}
	return wait <= 0
}

// After is what Sync should return: the time to the earliest moment, or zero.
func (a *Alarm) After() time.Duration { return a.after }
