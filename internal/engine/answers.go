package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
)

// standIns has each command that answers for pods, since a search would otherwise build it
// for every run.
var standIns = struct {
	sync.Mutex
	made map[standInKey]podnet.StandIn
}{made: map[standInKey]podnet.StandIn{}}

type standInKey struct{ dir, command string }

// prepareAnswers puts the scenario's rules first, so that they win.
func (p *plan) prepareAnswers(ctx context.Context) (err error) {
	for _, rule := range slices.Concat(p.story.Pods, p.Pods) {
		prepared := podnet.Rule{Rule: rule}
		if rule.Command != "" {
			if prepared.StandIn, err = p.standIn(ctx, standInKey{rule.Dir, rule.Command}); err != nil {
				return fmt.Errorf("the command %q under pods: %w", rule.Command, err)
			}
		}
		p.answers = append(p.answers, prepared)
	}
	return nil
}

func (p *plan) standIn(ctx context.Context, key standInKey) (s podnet.StandIn, err error) {
	standIns.Lock()
	defer standIns.Unlock()
	if made, known := standIns.made[key]; known {
		return made, nil
	}
	if build.IsImage(key.command) {
		return s, errors.New("only a release can be an image; name a program or a Go package")
	}
	resolved, err := build.Locate(ctx, key.command, build.Settings{Dir: key.dir})
	if err != nil {
		return s, err
	}
	if err := resolved.Build(ctx, orDiscard(p.Progress)); err != nil {
		return s, err
	}
	if s.Program, err = command.NewStandIn(resolved); err != nil {
		return s, err
	}
	if s.Fingerprint, err = resolved.Fingerprint(); err != nil {
		// Nothing shows whether it has changed, so no other process may use its twins.
		s.Fingerprint = rand.Text()
	}
	standIns.made[key] = s
	return s, nil
}
