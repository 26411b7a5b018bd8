//go:build e2e

package bench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/sim"
)

// workload is installed and rolled, with Kubernetes' default strategy.
const workload = `
version: 1
steps:
- apply:
    apiVersion: apps/v1
    kind: %[1]s
    metadata: {name: app}
    spec:
      replicas: %[2]d
      selector: {matchLabels: {app: app}}
      template:
        metadata: {labels: {app: app}}
        spec: {containers: [{name: app, image: "app:%[3]d"}]}
- patch: {object: %[1]s/app, merge: {spec: {template: {spec: {containers: [{name: app, image: "next:%[3]d"}]}}}}}
- expect: {count: %[2]d, ready: %[2]d, disrupted: %[2]d}
`

var workloadKinds = []string{"StatefulSet", "Deployment"}

func plain(kind string, pods, tag int) *sim.Scenario {
	return must(sim.Parse("plain.yaml", fmt.Appendf(nil, workload, kind, pods, tag)))
}

// cost is that of a run with its twins and checks. Memory is what the run leaves in
// use: its history, which only grows, and the twins that are remembered.
type cost struct {
	time   time.Duration
	memory uint64
}

// costOf returns the mean of some runs, which share no twin.
func costOf(b *testing.B, kind string, pods, runs int) (mean cost) {
	for run := range runs {
		scenario := plain(kind, pods, run)
		var result *sim.Result
		before := liveHeap()
		mean.time += timed(1, func() { result = passed(sim.Run(b.Context(), scenario, sim.Options{})) }) / time.Duration(runs)
		held := liveHeap()
		runtime.KeepAlive(result)
		mean.memory += (held - min(before, liveHeap())) / uint64(runs)
	}
	return mean
}

func BenchmarkScale(b *testing.B) {
	for _, kind := range workloadKinds {
		b.Run(kind, func(b *testing.B) {
			costOf(b, kind, 5, 1)
			smaller := costOf(b, kind, 50, 10)
			for _, size := range []struct{ pods, runs int }{{500, 3}, {5000, 1}} {
				larger, measure := costOf(b, kind, size.pods, size.runs), fmt.Sprintf("%s of %d pods / of %d", kind, size.pods, size.pods/10)
				goal{atMost: 15}.judgeTimes(b, measure+": time", larger.time, smaller.time)
				goal{atMost: 15}.judgeBytes(b, measure+": memory", larger.memory, smaller.memory)
				smaller = larger
			}
		})
	}
}
