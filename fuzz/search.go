package fuzz

import (
	"context"
	"io"
	"time"

	"github.com/rollcheck/rollcheck/internal/search"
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
	// program. In that process Search runs scenarios for this one, and then returns
	// ErrWorkerDone. If it is empty, scenarios run here, one at a time.
	Worker []string
	// Workers is how many such processes run. Zero means one for each core, and half as
	// many again for commands.
	Workers int
}

type (
	// Report is what a search found, or the evidence of what it tried: its Verdict, its
	// Findings, how many Runs it made, the situations that they Reached, and what became of
	// the Features. Its JSON form is that of "rollcheck fuzz -o json".
	Report = search.Report
	// Finding is a sim.Finding, with the path of the Scenario that shows it, how many Steps
	// that has, and how well it Replays.
	Finding = search.Finding
	// Coverage says what became of a feature in a search.
	Coverage = search.Coverage
)

// What can become of a feature.
const (
	Judged = search.Judged
	// Rejected means that the API refused it each time, so it does not apply.
	Rejected  = search.Rejected
	NotJudged = search.NotJudged
)

// ErrWorkerDone is what Search returns in a process that was started as Plan.Worker. The
// program should then exit, and report nothing.
var ErrWorkerDone = search.ErrWorkerDone

// Search tries scenarios until the plan is carried out, and shrinks and saves those
// that have findings. If ctx ends first, the report is of what was done by then.
// The error is for bad input, or for results that cannot be saved.
func Search(ctx context.Context, o Options, p Plan) (*Report, error) {
	return search.Search(ctx, o.search(), search.Plan(p))
}

// Merge adds up the searches saved under some folders, at any depth. It is
// inconclusive if a shard is missing, or has not finished.
func Merge(dirs ...string) (*Report, error) { return search.Merge(dirs...) }

// IsRecord tells whether a file in a search's folder is its record, and no scenario.
func IsRecord(path string) bool { return search.IsRecord(path) }
