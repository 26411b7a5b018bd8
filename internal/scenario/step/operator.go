package step

import (
	"errors"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Release installs a release of the operator, in place of any that runs.
type Release struct {
	Name string `json:"name"`
	// Overlap is how long the old process runs on beside the new one.
	Overlap Duration `json:"overlap,omitempty"`
}

func (*Release) ShorthandField() string { return "name" }

func (r *Release) Validate() error {
	if r.Name == "" {
		return errors.New("name the release")
	}
	return r.Overlap.validate()
}

func (r *Release) String() string { return "release " + r.Name }

func (r *Release) Do(w *World) error { return w.Operator.Switch(r.Name, r.Overlap.value()) }

// Operator crashes, restarts or resyncs the operator.
type Operator string

func (o Operator) Validate() error {
	return strict.OneOf("thing to do to the operator", o, "crash", "restart", "resync")
}

func (o Operator) String() string { return string(o) + " the operator" }

func (o Operator) Do(w *World) error {
	switch o {
	case "crash":
		return w.Operator.Crash()
	case "restart":
		return w.Operator.Restart()
	}
	return w.Operator.Resync()
}
