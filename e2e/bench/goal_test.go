//go:build e2e

package bench

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/rollcheck/rollcheck/sim"
)

// table is printed when all benchmarks have run.
var table = tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)

func TestMain(m *testing.M) {
	defer table.Flush()
	fmt.Fprintln(table, "\nMEASURE\tRATIO\tGOAL\t\tFROM")
	m.Run()
}

// goal bounds a ratio. The zero goal only reports it.
type goal struct{ atLeast, atMost float64 }

// judge adds a row to the table, and fails the benchmark on a miss.
func (g goal) judge(b *testing.B, measure string, ratio float64, from string) {
	b.Helper()
	wanted, verdict := "", ""
	switch {
	case g.atLeast > 0:
		wanted, verdict = fmt.Sprint("≥ ", g.atLeast), "ok"
	case g.atMost > 0:
		wanted, verdict = fmt.Sprint("≤ ", g.atMost), "ok"
	}
	if met := ratio >= g.atLeast && (g.atMost == 0 || ratio <= g.atMost); !met {
		verdict = "MISS"
		b.Errorf("%s is %.2f; the goal is %s", measure, ratio, wanted)
	}
	fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\t%s\n", measure, ratio, wanted, verdict, from)
}

func (g goal) judgeTimes(b *testing.B, measure string, one, other time.Duration) {
	b.Helper()
	g.judge(b, measure, float64(one)/float64(other), short(one)+" / "+short(other))
}

func (g goal) judgeBytes(b *testing.B, measure string, one, other uint64) {
	b.Helper()
	g.judge(b, measure, float64(one)/float64(other), fmt.Sprintf("%d MiB / %d MiB", one>>20, other>>20))
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

// timed returns the mean of n calls.
func timed(n int, f func()) time.Duration {
	start := time.Now()
	for range n {
		f()
	}
	return time.Since(start) / time.Duration(n)
}

func liveHeap() uint64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + stats.StackInuse
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func passed(result *sim.Result, err error) *sim.Result {
	if must(result, err).Verdict != sim.Passed {
		panic(result)
	}
	return result
}
