package step

import (
	"time"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Duration is written as "30s", "1h30m" or "90d". Empty is zero.
type Duration string

func (d Duration) validate() error {
	if d == "" {
		return nil
	}
	_, err := strict.Duration(string(d))
	return err
}

func (d Duration) value() time.Duration {
	value, _ := strict.Duration(string(d)) // It was validated.
	return value
}

// Advance lets time pass.
type Advance Duration

func (a Advance) Validate() error { return Duration(a).validate() }
func (a Advance) String() string  { return "advance " + string(a) }

func (a Advance) Do(w *World) error { return w.Clock.Pass(Duration(a).value()) }

// Settle does nothing, so that its step only settles.
type Settle struct{}

func (Settle) String() string  { return "settle" }
func (Settle) Do(*World) error { return nil }
