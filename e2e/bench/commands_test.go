//go:build e2e

package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// baseline is the last commit at which commands ran on the wall clock.
const baseline = "8bda283"

// builds has the rollcheck of today and that of the baseline, and the store.
type builds struct{ today, then, store string }

func build(b *testing.B) builds {
	b.Helper()
	// The folder is always the same, so that Go's cache serves the baseline too.
	folder := must(filepath.Abs("../../.tools/bench"))
	script := exec.Command("sh", "-ec", `
		go build -o "$0/today" ./cmd/rollcheck
		go build -o "$0/store" ./reference/store
		mkdir -p "$0/source" && git archive "$1" | tar -x -C "$0/source"
		GOWORK=off go -C "$0/source" build -o "$0/then" ./cmd/rollcheck`, folder, baseline)
	script.Dir = "../.."
	if output, err := script.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return builds{filepath.Join(folder, "today"), filepath.Join(folder, "then"), filepath.Join(folder, "store")}
}

// report is the part of either build's JSON that is measured.
type report struct {
	Verdict  string
	Runs     int
	Seconds  float64
	Findings []struct{ Check string }
}

// reportOf runs a build in a folder of the repository, whatever its verdict.
func reportOf(b *testing.B, program, folder string, args ...string) (r report) {
	b.Helper()
	cmd := exec.Command(program, append(args, "--output", "json")...)
	cmd.Dir = filepath.Join("../..", folder)
	output, err := cmd.Output()
	if parseErr := json.Unmarshal(output, &r); parseErr != nil || r.Runs == 0 {
		b.Fatalf("%v: %s", errors.Join(err, parseErr), output)
	}
	return r
}

func BenchmarkSearchOfACommand(b *testing.B) {
	programs := build(b)
	rate := func(program string) float64 {
		r := reportOf(b, program, "reference/store", "fuzz", "--operator", programs.store, "--install", "install", "-f", "samples/shop.yaml",
			"--duration", "2m", "--seed", "1", "--keep-going", "--dir", b.TempDir())
		return float64(r.Runs) / r.Seconds * 60
	}
	today, then := rate(programs.today), rate(programs.then)
	goal{atLeast: 10}.judge(b, "runs a minute in a search of the store / at "+baseline, today/then, fmt.Sprintf("%.0f / %.1f", today, then))
}

func BenchmarkUpgradeOfLeaderWorkerSet(b *testing.B) {
	programs := build(b)
	// It is the same for every run of the benchmarks, so that the releases are built only once.
	cache := filepath.Join(must(os.UserCacheDir()), "rollcheck")
	b.Setenv("ROLLCHECK_CACHE", cache)
	upgrade := func(program string) time.Duration {
		return timed(1, func() {
			if r := reportOf(b, program, "examples/lws", "upgrade"); len(r.Findings) == 0 || r.Findings[0].Check != "spurious-rollout" {
				b.Fatalf("%s does not find the rollback's restart: %+v", program, r)
			}
		})
	}
	upgrade(programs.today)
	upgrade(programs.then)
	var then, afresh, again time.Duration
	const rounds = 2
	for range rounds {
		then += upgrade(programs.then) / rounds
		if err := os.RemoveAll(filepath.Join(cache, "twins")); err != nil {
			b.Fatal(err)
		}
		afresh += upgrade(programs.today) / rounds
		again += upgrade(programs.today) / rounds
	}
	goal{atMost: 0.5}.judgeTimes(b, "the LeaderWorkerSet pair / at "+baseline, afresh, then)
	goal{}.judgeTimes(b, "the same, with twins on disk", again, then)
}
