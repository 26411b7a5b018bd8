package sim_test

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

var seeds = flag.Int("seeds", 12, "how many seeds TestDeterminism compares; the tests for false alarms run a sixth as many")

const childMark = "ROLLCHECK_PRINT_HASHES"

// Two processes, one on 1 thread and one on 8, must agree on every seed's history.
func TestDeterminism(t *testing.T) {
	if os.Getenv(childMark) != "" {
		printHashes(t)
		return
	}
	var hashes [2][]string
	var children sync.WaitGroup
	for i, threads := range []int{1, 8} {
		children.Go(func() {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestDeterminism$", fmt.Sprint("-seeds=", *seeds))
			child.Env = append(os.Environ(), childMark+"=1", fmt.Sprint("GOMAXPROCS=", threads), "GOGC=400")
			output, err := child.CombinedOutput()
			if err != nil {
				t.Errorf("GOMAXPROCS=%d: %v\n%s", threads, err, regexp.MustCompile(`(?m)^hash .*\n`).ReplaceAll(output, nil))
			}
			hashes[i] = regexp.MustCompile(`(?m)^hash \w+$`).FindAllString(string(output), -1)
		})
	}
	if children.Wait(); len(hashes[0]) != *seeds || len(hashes[1]) != *seeds {
		t.Fatalf("got %d and %d hashes, want %d", len(hashes[0]), len(hashes[1]), *seeds)
	}
	for i := range hashes[0] {
		if hashes[0][i] != hashes[1][i] {
			t.Errorf("seed %d: %s on 1 thread, %s on 8", i+1, hashes[0][i], hashes[1][i])
		}
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(hashes[0])))); distinct != *seeds {
		t.Errorf("%d seeds gave only %d histories", *seeds, distinct)
	}
}

func printHashes(t *testing.T) {
	s, options := load(t, "testdata/every-fault.yaml"), reference(t, "")
	options.Faults = true
	for range *seeds {
		options.Seed++
		result := run(t, s, options)
		if result.Verdict != sim.Passed {
			t.Error(result)
		}
		fmt.Println("hash", result.Hash())
	}
}

// A seed also decides UIDs, so hashes alone would differ with one schedule.
func TestSeedsGiveDifferentSchedules(t *testing.T) {
	s, options := load(t, "testdata/app.yaml"), releases(toy{}.setup)
	traces := map[string]bool{}
	for range 20 {
		options.Seed++
		traces[trace(t, run(t, s, options))] = true
	}
	if len(traces) != 20 {
		t.Errorf("20 seeds gave %d schedules", len(traces))
	}
}

func trace(t *testing.T, result *sim.Result) string {
	t.Helper()
	var text strings.Builder
	if err := result.WriteTrace(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestEveryKindOfRandomFaultStrikes(t *testing.T) {
	s, options := load(t, "testdata/app.yaml"), releases(toy{}.setup)
	options.Faults = true
	unseen := []string{
		"fault: the watch of pods lags", "expires", "fault: error on list", "fault: error on create", "fault: lost-reply on",
		"fault: crash on", "resyncs", "is restarted", "fault: kubelet lags",
	}
	for options.Seed = 1; len(unseen) > 0 && options.Seed < 200; options.Seed++ {
		text := trace(t, run(t, s, options))
		unseen = slices.DeleteFunc(unseen, func(fault string) bool { return strings.Contains(text, fault) })
	}
	if len(unseen) > 0 {
		t.Errorf("never struck: %q", unseen)
	}
}

// The hosting of queues and caches rests on controller-runtime's insides.
func TestTheSchedulerOwnsQueuesAndListOrder(t *testing.T) {
	orders := map[string]bool{}
	options := releases(around(func(ctx context.Context, t *toy, _ ctrl.Request) ctrl.Result {
		var pods corev1.PodList
		if t.List(ctx, &pods) == nil && len(pods.Items) == 3 {
			orders[pods.Items[0].Name+pods.Items[1].Name] = true
		}
		return ctrl.Result{RequeueAfter: 7 * time.Minute}
	}))
	// With no twins, whose second install shuffles lists.
	options.Checks = []sim.Check{sim.Crash}
	text := trace(t, run(t, story(t, ""), options))
	if len(orders) != 1 || !orders["demo-0demo-1"] {
		t.Errorf("seed 0 listed pods in these orders: %v", orders)
	}
	if !regexp.MustCompile(`(?m)^ *27m[\d.]+s  operator v1: app reconciles default/demo$`).MatchString(text) {
		t.Errorf("no reconcile was scheduled 7 minutes after the App was applied:\n%s", text)
	}
	options.Seed = 1
	if run(t, story(t, ""), options); len(orders) == 1 {
		t.Error("seed 1 did not shuffle cache lists")
	}
}

func TestAnOperatorsOwnRandomnessIsReported(t *testing.T) {
	random := toy{stamp: func(_ context.Context, _ *toy, _ *unstructured.Unstructured, pod *corev1.Pod) {
		pod.Annotations["token"] = rand.Text()
	}}
	salted := random
	salted.salt = "new"
	result := run(t, story(t, "\n- release: v2"), releases(random.setup, salted.setup))
	wantOutcome(t, result, sim.Findings, "only a hash changed", "10 of 10 runs reproduced this", "wrote different contents")
}

func reference(tb testing.TB, flaw string) sim.Options {
	tb.Helper()
	options, err := harness.Options(flaw)
	if err != nil {
		tb.Fatal(err)
	}
	return options
}

func load(tb testing.TB, path string) *sim.Scenario {
	tb.Helper()
	s, err := sim.Load(path)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}
