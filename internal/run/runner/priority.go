package runner

import (
	"hash/crc32"
	"slices"

	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// move is something that could happen next. Its lane is whose move it is: a
// watch, a built-in actor, or the operator.
type move struct {
	lane string
	make func()
}

// A uniform choice almost never passes over one watch fifty times in a row.
// Under priorities the highest lane always moves, and now and then drops to the
// bottom, so that none starves. The lowest watches also fall behind the clock.
const (
	priorityLevels = 16
	slowBelow      = priorityLevels / 4
	laneDrops      = 40 // one move in so many
	lagsPerStep    = 3
)

// policy is what a schedule step asked for.
type policy struct {
	step.Schedule
	priorities map[string]int
	// slow has the lanes that were drawn a low priority, and lowest is below all.
	slow     map[string]bool
	lowest   int
	lagsLeft int
}

// choicesFor gives each step and each lane choices of its own, so that taking one
// step out of a scenario leaves the schedule of the others much as it was.
func (p *policy) choicesFor(name string) *choice.Stream {
	return choice.FromSeed(p.Seed<<32 ^ p.Seed ^ uint64(crc32.ChecksumIEEE([]byte(name))))
}

func (s *scheduler) Follow(schedule step.Schedule) {
	s.Choices = choice.FromSeed(schedule.Seed)
	s.policy = policy{Schedule: schedule, priorities: map[string]int{}, slow: map[string]bool{}}
}

func (s *scheduler) EndFaults() { s.policy.Faults, s.policy.lagsLeft, s.faultsLeft = false, 0, 0 }

func (s *scheduler) pick(moves []move) move {
	p := &s.policy
	if !p.Priorities {
		return moves[s.Choices.Pick(len(moves))]
	}
	for _, m := range moves {
		if _, drawn := p.priorities[m.lane]; !drawn {
			p.priorities[m.lane] = p.choicesFor(m.lane).Pick(priorityLevels)
			p.slow[m.lane] = p.priorities[m.lane] < slowBelow
		}
	}
	first := slices.MaxFunc(moves, func(a, b move) int { return p.priorities[a.lane] - p.priorities[b.lane] })
	if s.Choices.OneIn(laneDrops) {
		p.lowest--
		p.priorities[first.lane] = p.lowest
	}
	return first
}

func watchLane(stream *fault.Stream) string { return "watch " + stream.Resource() }

// fallsBehind lets time pass before a slow watch delivers.
func (s *scheduler) fallsBehind(stream *fault.Stream) bool {
	p := &s.policy
	if !p.slow[watchLane(stream)] || p.lagsLeft == 0 || !s.Choices.OneIn(2) {
		return false
	}
	p.lagsLeft--
	stream.Lag(s.lag())
	return true
}
