package step

import (
	"fmt"
	"time"
)

// longest keeps virtual time far from overflow, and a run's length bounded.
const longest = 366 * 24 * time.Hour

// Duration is written as "30s" or "1h30m". Empty is zero.
type Duration string

func (d Duration) validate() error {
	if d == "" {
		return nil
	}
	if value, err := time.ParseDuration(string(d)); err != nil || value < 0 || value > longest {
		return fmt.Errorf("expected a duration such as 30s or 5m, of at most a year, not %q", d)
	}
	return nil
}

func (d Duration) value() time.Duration {
	value, _ := time.ParseDuration(string(d)) // It was validated.
	return value
}

// Advance lets time pass.
type Advance Duration

func (a Advance) Validate() error { return Duration(a).validate() }
func (a Advance) String() string  { return "advance " + string(a) }

func (a Advance) Do(w *World) error {
	w.wait(Duration(a).value())
	return nil
}

// Settle does nothing, so that its step only settles.
type Settle struct{}

func (Settle) String() string  { return "settle" }
func (Settle) Do(*World) error { return nil }
