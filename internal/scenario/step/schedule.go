package step

import (
	"errors"
	"fmt"
)

// Schedule decides, from here on, the order of things that could happen at once.
type Schedule struct {
	Seed uint64 `json:"seed"`
	// Priorities favours some watches and controllers for long stretches, where
	// otherwise each is as likely as any other to move next.
	Priorities bool `json:"priorities,omitempty"`
	// Faults lets the seed inject faults too.
	Faults bool `json:"faults,omitempty"`
}

func (*Schedule) ShorthandField() string { return "seed" }

func (s *Schedule) Validate() error {
	if s.Seed == 0 && (s.Priorities || s.Faults) {
		return errors.New("priorities and faults need a seed other than 0")
	}
	return nil
}

func (s *Schedule) String() string { return fmt.Sprint("follow schedule ", s.Seed) }

func (s *Schedule) Do(w *World) error {
	w.Clock.Follow(*s)
	return nil
}
