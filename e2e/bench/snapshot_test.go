//go:build e2e

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

const podsOfATenant = 10

const tenant = `
version: 1
steps:
- release: v2
- apply:
  - {apiVersion: v1, kind: Secret, metadata: {name: tenant}, stringData: {password: tenant-password}}
  - apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: tenant}
    spec:
      replicas: 2
      roles: [{name: db, size: 5, template: {spec: {containers: [{name: db, image: "db:1", envFrom: [{secretRef: {name: tenant}}]}]}}}]
`

var uid = regexp.MustCompile(`(uid: [0-9a-f-]{24})[0-9a-f]{12}`)

// snapshotOf writes the state of so many tenants, each in a namespace of its own, with three
// nodes for every ten of them.
func snapshotOf(b *testing.B, tenants int) string {
	b.Helper()
	var one strings.Builder
	if err := passed(sim.Run(b.Context(), must(sim.Parse("tenant.yaml", []byte(tenant))), must(harness.Options("")))).WriteState(&one, false); err != nil {
		b.Fatal(err)
	}
	head, rest, _ := strings.Cut(one.String(), "items:\n")
	items, tail, _ := strings.Cut(rest, "\nkind: List")
	text := bytes.NewBufferString(head + "items:\n")
	for i := range tenants {
		renamed := strings.NewReplacer("namespace: default", fmt.Sprint("namespace: tenant-", i), "nodeName: node-", fmt.Sprintf("nodeName: node-%d-", i/10))
		fmt.Fprintln(text, uid.ReplaceAllString(renamed.Replace(items), fmt.Sprintf("${1}%012x", i)))
	}
	text.WriteString("kind: List" + tail)
	file := filepath.Join(b.TempDir(), "snapshot.yaml")
	if err := os.WriteFile(file, text.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	return file
}

// forgetPeakMemory resets this process's peak. On Linux, a child's starts from its parent's.
func forgetPeakMemory(b *testing.B) {
	b.Helper()
	if runtime.GOOS != "linux" {
		return
	}
	debug.FreeOSMemory()
	const resetPeak = "5" // See proc_pid_clear_refs(5).
	if err := os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0); err != nil {
		b.Fatal(err)
	}
}

// costOfPlan is the processor time and the peak memory of the command.
func costOfPlan(b *testing.B, program, flaw string, pods int) cost {
	b.Helper()
	cmd := exec.Command(program, "upgrade", "--state", snapshotOf(b, pods/podsOfATenant), "--reference", "--flaw", flaw, "--from", "v3")
	// The Makefile's setting is for tests.
	cmd.Env = append(os.Environ(), "GOGC=")
	forgetPeakMemory(b)
	output, err := cmd.CombinedOutput()
	restarted := pods
	if flaw == "" {
		restarted = 0
	}
	if want := fmt.Sprintf("restarts %d of %d pods", restarted, pods); !bytes.Contains(output, []byte(want)) || cmd.ProcessState.ExitCode() > 1 {
		b.Fatalf("want %q, got %v:\n%s", want, err, output)
	}
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	peak := uint64(usage.Maxrss)
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	return cost{time: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory: peak}
}

func BenchmarkSnapshot(b *testing.B) {
	program := filepath.Join(b.TempDir(), "rollcheck")
	if output, err := exec.Command("go", "build", "-o", program, "../../cmd/rollcheck").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	for _, c := range []struct{ restarts, flaw string }{{"none", ""}, {"all", "hash-of-struct-shape"}} {
		b.Run(c.restarts, func(b *testing.B) {
			smaller, larger := costOfPlan(b, program, c.flaw, 500), costOfPlan(b, program, c.flaw, 5000)
			measure := "a snapshot of 5,000 pods, of which " + c.restarts + " restart"
			goal{atMost: 15}.judgeTimes(b, measure+" / of 500: processor time", larger.time, smaller.time)
			goal{atMost: 1}.judgeBytes(b, measure+": peak memory / 4 GB", larger.memory, 4_000_000_000)
		})
	}
}
