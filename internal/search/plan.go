package search

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"
)

// Plan says how long a Search goes on, and where. fuzz.Plan describes each field.
type Plan struct {
	Seed          uint64
	Runs          int
	Duration      time.Duration
	KeepGoing     bool
	Shard, Shards int

	Dir      string
	Name     string
	Rerun    func(scenario string) string
	Progress io.Writer

	Worker  []string
	Workers int
}

func (p Plan) unlimited() bool { return p.Runs == 0 && p.Duration == 0 }

// complete fills in the defaults, and leaves this shard its share of the runs.
func (p Plan) complete(commands bool) (Plan, error) {
	p.Shards, p.Dir = cmp.Or(p.Shards, 1), cmp.Or(p.Dir, "rollcheck-fuzz")
	switch {
	case p.Runs < 0 || p.Duration < 0 || p.Workers < 0:
		return p, errors.New("runs, duration and workers cannot be negative")
	case p.Shard < 0 || p.Shard > p.Shards:
		return p, fmt.Errorf("there is no shard %d of %d", p.Shard, p.Shards)
	case p.Runs > 0 && p.Runs < p.Shards:
		return p, fmt.Errorf("%d runs are too few for %d shards", p.Runs, p.Shards)
	case p.unlimited():
		p.Duration = time.Minute
	}
	p.Shard %= p.Shards
	p.Runs = (p.Runs + p.Shards - 1 - p.Shard) / p.Shards
	workers := runtime.GOMAXPROCS(0)
	if commands {
		// A worker and its command take turns, and leave their core idle in between.
		workers += (workers + 1) / 2
	}
	p.Workers = cmp.Or(p.Workers, workers)
	if len(p.Worker) == 0 {
		p.Workers = 1
	}
	return p, nil
}

// shrinkTime is how long one finding may be shrunk for.
func (p Plan) shrinkTime() time.Duration {
	const least, most = 30 * time.Second, 5 * time.Minute
	if p.Duration == 0 {
		return most
	}
	return min(max(p.Duration/2, least), most)
}
