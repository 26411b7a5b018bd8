//go:build e2e

package bench

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
	"github.com/rollcheck/rollcheck/sim/realcluster"
)

var programs = flag.String("programs", "", "a folder with VERSION/bin/kube-apiserver and the rest")

// standard runs the standard scenario on the reference operator.
type standard struct {
	sim.Options
	text []byte
	// renewals counts the times that its images were changed.
	renewals int
}

func newStandard() *standard {
	return &standard{Options: must(harness.Options("")), text: must(os.ReadFile("testdata/standard.yaml"))}
}

// run reads the file too, as each run of a search does.
func (s *standard) run(ctx context.Context) {
	text := bytes.ReplaceAll(s.text, []byte("example.com/"), fmt.Appendf(nil, "example.com/%d/", s.renewals))
	passed(sim.Run(ctx, must(sim.Parse("standard.yaml", text)), s.Options))
}

// runAfresh changes the images first, so that no twin is remembered.
func (s *standard) runAfresh(ctx context.Context) {
	s.renewals++
	s.run(ctx)
}

func BenchmarkAgainstARealControlPlane(b *testing.B) {
	s, ctx := newStandard(), b.Context()
	first := timed(1, func() { s.run(ctx) })
	simulated := timed(200, func() { s.run(ctx) })
	afresh := timed(50, func() { s.runAfresh(ctx) })

	local := must(realcluster.Open(realcluster.Local, realcluster.Options{Programs: *programs}))
	defer local.Close()
	s.Cluster = local
	starting := timed(1, func() { s.run(ctx) })
	started := timed(2, func() { s.run(ctx) })

	goal{atLeast: 300}.judgeTimes(b, "local / simulated, each starting its cluster", starting, simulated)
	goal{atLeast: 300}.judgeTimes(b, "the same, with local already started", started, simulated)
	goal{}.judgeTimes(b, "starting local / simulated, making its twins", starting, afresh)
	goal{}.judgeTimes(b, "starting local / the first run of a process", starting, first)
}

// Every tenth run is the standard scenario, under faults. No two of the others share a twin.
func BenchmarkMemoryOverManyRuns(b *testing.B) {
	const runs, warmUp = 10_000, 3_000
	s := newStandard()
	s.Faults = true
	var early uint64
	for run := 1; run <= runs; run++ {
		if run%10 == 0 {
			s.Seed, s.renewals = uint64(run), run/100
			s.run(b.Context())
		} else {
			passed(sim.Run(b.Context(), plain(workloadKinds[run%2], 3, run), sim.Options{}))
		}
		if run == warmUp {
			early = liveHeap()
		}
	}
	goal{atMost: 1.1}.judgeBytes(b, "memory after 10,000 runs / after 3,000", liveHeap(), early)
}
