package fuzz

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"
)

// Plan says how long a [Search] goes on, and where.
type Plan struct {
	// Seed decides which scenarios are tried. In one process, or with one worker,
	// a seed gives the same search each time.
	Seed uint64
	// The search ends at Runs or after Duration, whichever of those that are set
	// comes first. With neither, it ends after a minute, or once every feature has
	// been judged if that is later. Shrinking comes on top.
	Runs     int
	Duration time.Duration
	// KeepGoing does not stop at the first finding.
	KeepGoing bool
	// Shard and Shards make this one part of a search, which shares out Runs. Shard
	// may count from 0 or from 1. Zero Shards means one.
	Shard, Shards int

	// Dir receives the scenario files and the search's record. If it is empty, it is
	// "rollcheck-fuzz". An unfinished record of the same search is resumed.
	Dir string
	// Name tells apart searches that differ only in the operator's code.
	Name string
	// Rerun, if set, gives the command that replays a scenario file.
	Rerun func(scenario string) string
	// Progress, if set, receives a line every few seconds.
	Progress io.Writer

	// Worker is a command that calls Search with the same Options: usually this very
	// program. In that process Search runs scenarios for this one, and then exits. If
	// it is empty, scenarios run here, one at a time.
	Worker []string
	// Workers is how many such processes run. Zero means one for each core.
	Workers int

	// unlimited is set if Duration is only the default.
	unlimited bool
}

func (p Plan) complete() (Plan, error) {
	p.Shards, p.Dir = cmp.Or(p.Shards, 1), cmp.Or(p.Dir, "rollcheck-fuzz")
	switch {
	case p.Runs < 0 || p.Duration < 0 || p.Workers < 0:
		return p, errors.New("runs, duration and workers cannot be negative")
	case p.Shard < 0 || p.Shard > p.Shards:
		return p, fmt.Errorf("there is no shard %d of %d", p.Shard, p.Shards)
	case p.Runs > 0 && p.Runs < p.Shards:
		return p, fmt.Errorf("%d runs are too few for %d shards", p.Runs, p.Shards)
	case p.Runs == 0 && p.Duration == 0:
		p.Duration, p.unlimited = time.Minute, true
	}
	p.Shard %= p.Shards
	p.Runs = (p.Runs + p.Shards - 1 - p.Shard) / p.Shards
	if p.Workers = cmp.Or(p.Workers, runtime.GOMAXPROCS(0)); len(p.Worker) == 0 {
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
