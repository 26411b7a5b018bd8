package sim

import (
	"context"
	"errors"

	"github.com/rollcheck/rollcheck/internal/engine"
)

// Run performs a scenario and judges it. The error is for bad input, or for ctx
// ending; whatever the operator does is in the Result. It must not be called
// from inside a testing/synctest bubble.
func Run(ctx context.Context, s *Scenario, o Options) (*Result, error) {
	if s == nil || s.story == nil {
		return nil, errors.New("there is no scenario; get one from Load or Parse")
	}
	result, err := engine.Run(ctx, s.story, o.Engine())
	return resultOf(result), err
}
