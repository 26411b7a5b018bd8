package step

import (
	"errors"
	"fmt"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// Hold stops deliveries on the operator's watches of a resource.
type Hold string

func (h Hold) String() string { return "hold the watch of " + string(h) }

func (h Hold) Do(w *World) error {
	w.Record.Record(history.Fault{Kind: history.WatchHeld, Text: h.String()})
	w.Wire.Hold(string(h))
	return w.Wire.CheckWatched(string(h))
}

// Unhold ends a Hold.
type Unhold string

func (u Unhold) String() string { return "release the watch of " + string(u) }

func (u Unhold) Do(w *World) error {
	if !w.Wire.Unhold(string(u)) {
		return fmt.Errorf("the watch of %s is not held", string(u))
	}
	return nil
}

// Delay makes each event on the operator's watches of a resource late.
type Delay struct {
	Watch string   `json:"watch"`
	By    Duration `json:"by"`
}

func (d *Delay) Validate() error {
	if d.Watch == "" || d.By == "" {
		return errors.New("give watch and by")
	}
	return d.By.validate()
}

func (d *Delay) String() string { return fmt.Sprintf("delay the watch of %s by %s", d.Watch, d.By) }

func (d *Delay) Do(w *World) error {
	w.Record.Record(history.Fault{Kind: history.WatchLagged, Text: d.String()})
	w.Wire.Delay(d.Watch, d.By.value())
	return w.Wire.CheckWatched(d.Watch)
}

// Expire ends the operator's watches of a resource, so that it lists again.
type Expire string

func (e Expire) String() string { return "expire the watch of " + string(e) }

func (e Expire) Do(w *World) error {
	for _, stream := range w.Wire.Streams(string(e)) {
		stream.Expire()
		// Each client draws its back-off before the next is disturbed.
		w.wait(0)
	}
	return w.Wire.CheckWatched(string(e))
}

// Fail fails the operator's next matching requests.
type Fail struct{ fault.Rule }

func (f *Fail) Validate() error {
	if f.Times < 0 || f.Skip < 0 {
		return errors.New("times and skip cannot be negative")
	}
	if f.As != fault.Answer {
		if err := strict.OneOf("way to fail", f.As, fault.Failures...); err != nil {
			return err
		}
	}
	if f.Verb == "" {
		return nil
	}
	return strict.OneOf("verb", f.Verb, "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", fault.Connecting)
}

func (f *Fail) String() string { return "fail " + f.Rule.String() }

func (f *Fail) Do(w *World) error {
	w.Wire.Fail(f.Rule)
	return nil
}
