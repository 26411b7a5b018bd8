package runner

import (
	"hash/crc32"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// A uniform choice almost never passes over one watch fifty times in a row.
// Under priorities the highest lane always moves, and now and then drops to the
// bottom, so that none starves. The lowest watches also fall behind the clock.
const (
	priorityLevels = 16
	slowBelow      = priorityLevels / 4
	laneDrops      = 40 // one move in so many
	lagsPerStep    = 3
)

// faultsPerStep bounds random faults, so that each step can settle in the end.
const faultsPerStep = 8

// chooser turns a run's stream of choices into decisions: which move is next, and
// whether a fault strikes it.
type chooser struct {
	stream *choice.Stream
	// seed is the run's, and reseeds counts the times that the libraries were seeded from it.
	seed    uint64
	reseeds int64

	// schedule is what the last schedule step asked for.
	schedule   step.Schedule
	priorities map[string]int
	// slow has the lanes that were drawn a low priority, and lowest is below all.
	slow   map[string]bool
	lowest int

	// faultsLeft and lagsLeft are how many more may strike during this step.
	faultsLeft, lagsLeft int
}

func (c *chooser) follow(schedule step.Schedule) {
	c.stream = choice.FromSeed(schedule.Seed)
	c.schedule = schedule
	c.priorities, c.slow = map[string]int{}, map[string]bool{}
	c.lowest, c.lagsLeft = 0, 0
}

func (c *chooser) beginStep(text string, randomFaults bool) {
	c.reseed()
	if c.schedule.Seed != 0 {
		c.stream = c.streamFor(text)
	}
	c.lagsLeft, c.faultsLeft = lagsPerStep, 0
	if randomFaults || c.schedule.Faults {
		c.faultsLeft = faultsPerStep
	}
}

func (c *chooser) endFaults() {
	c.schedule.Faults = false
	c.lagsLeft, c.faultsLeft = 0, 0
}

// streamFor gives each step and each lane choices of its own, so that taking one
// step out of a scenario leaves the schedule of the others much as it was.
func (c *chooser) streamFor(name string) *choice.Stream {
	seed := c.schedule.Seed
	return choice.FromSeed(seed<<32 ^ seed ^ uint64(crc32.ChecksumIEEE([]byte(name))))
}

// reseed makes the libraries' next random draws independent of how many they
// have made, which goroutines that race to their end can change.
func (c *chooser) reseed() {
	c.reseeds++
	inprocess.Seed(int64(c.seed)<<20 + c.reseeds)
}

// ordinary tells whether every choice from here on is the first.
func (c *chooser) ordinary() bool { return !c.schedule.Priorities && c.stream.Spent() }

func (c *chooser) pick(moves []move) move {
	if !c.schedule.Priorities {
		return moves[c.stream.Pick(len(moves))]
	}
	for _, m := range moves {
		if _, drawn := c.priorities[m.lane]; !drawn {
			c.priorities[m.lane] = c.streamFor(m.lane).Pick(priorityLevels)
			c.slow[m.lane] = c.priorities[m.lane] < slowBelow
		}
	}
	first := slices.MaxFunc(moves, func(a, b move) int { return c.priorities[a.lane] - c.priorities[b.lane] })
	if c.stream.OneIn(laneDrops) {
		c.lowest--
		c.priorities[first.lane] = c.lowest
	}
	return first
}

// strikes decides whether a random fault happens, at odds of one in so many.
func (c *chooser) strikes(odds int) bool {
	if c.faultsLeft == 0 || !c.stream.OneIn(odds) {
		return false
	}
	c.faultsLeft--
	// The client will draw a back-off, which must not depend on earlier races.
	c.reseed()
	return true
}

// fallsBehind decides whether time passes before a lane of low priority moves.
func (c *chooser) fallsBehind(lane string) bool {
	if !c.slow[lane] || c.lagsLeft == 0 || !c.stream.OneIn(2) {
		return false
	}
	c.lagsLeft--
	return true
}

// lag is between a tenth of a second and a quarter of a minute.
func (c *chooser) lag() time.Duration { return 100 * time.Millisecond << c.stream.Pick(8) }
