//go:build e2e

package bench

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

var shareProfile = flag.String("share-profile", "", "keep the CPU profile of BenchmarkShareOfCPU in this file")

var (
	operator  = regexp.MustCompile(`^(github.com/rollcheck/rollcheck/reference|sigs.k8s.io/controller-runtime|k8s.io/client-go/tools|k8s.io/apimachinery/pkg/watch)[./]`)
	rollcheck = regexp.MustCompile(`^github.com/rollcheck/rollcheck/(internal|sim)[./]`)
)

// workerOf names whose work a sample is, by the innermost frame of either. What
// has neither, such as the garbage collector, works for both.
func workerOf(sample *profile.Sample) *regexp.Regexp {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			for _, worker := range []*regexp.Regexp{operator, rollcheck} {
				if worker.MatchString(line.Function.Name) {
					return worker
				}
			}
		}
	}
	return nil
}

func BenchmarkShareOfCPU(b *testing.B) {
	const runs = 100
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // As in the workers of a search.
	s := newStandard()
	s.run(b.Context())
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		b.Fatal(err)
	}
	for range runs {
		s.runAfresh(b.Context())
	}
	if pprof.StopCPUProfile(); *shareProfile != "" {
		if err := os.WriteFile(*shareProfile, recorded.Bytes(), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	spent := map[*regexp.Regexp]time.Duration{}
	for _, sample := range must(profile.Parse(&recorded)).Sample {
		spent[workerOf(sample)] += time.Duration(sample.Value[1]) / runs
	}
	goal{atMost: 0.5}.judgeTimes(b, "rollcheck's CPU / that and the operator's", spent[rollcheck], spent[rollcheck]+spent[operator])
}
