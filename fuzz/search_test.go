package fuzz_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/internal/search/generate"
	"github.com/rollcheck/rollcheck/sim"
)

func search(t *testing.T, o fuzz.Options, p fuzz.Plan) *fuzz.Report {
	t.Helper()
	if p.Dir == "" {
		p.Dir = t.TempDir()
	}
	report, err := fuzz.Search(t.Context(), o, p)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// worker runs one test again, up to its first Search.
func worker(t *testing.T) []string {
	return []string{os.Args[0], "-test.run=^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"}
}

func replay(t *testing.T, f fuzz.Finding, o fuzz.Options) *sim.Result {
	t.Helper()
	s, err := sim.Load(f.Scenario)
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(t.Context(), s, o.Sim)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustReplay(t *testing.T, f fuzz.Finding, o fuzz.Options) {
	t.Helper()
	if result := replay(t, f, o); !slices.ContainsFunc(result.Findings, func(again sim.Finding) bool { return again.Summary == f.Summary }) {
		t.Errorf("%s gave %s\nwant %s", f.Scenario, result, f)
	}
}

var correct, forgetful = quick(cacheOperator{}), quick(cacheOperator{forgetsSettings: true})

// quick leaves out the slow features, and edits the settings early on.
func quick(operator cacheOperator) fuzz.Options {
	o := cacheOptions(operator)
	o.Without = []string{"many-edits", "large-objects"}
	o.Generators = map[string]func(*rand.Rand) any{".spec.settings.EVICTION": func(r *rand.Rand) any { return fmt.Sprint("policy-", r.IntN(2)) }}
	return o
}

func TestAFindingIsShrunkAndSaved(t *testing.T) {
	report := search(t, forgetful, fuzz.Plan{Runs: 300})
	if report.Verdict != sim.Findings || len(report.Findings) != 1 {
		t.Fatal(report)
	}
	f := report.Findings[0]
	if f.Check != sim.MissedRollout || f.Steps != 3 || !f.Shrunk || f.Replay != (sim.Replay{Runs: 20, Reproduced: 20}) || f.Step.File != f.Scenario {
		t.Error(f)
	}
	mustReplay(t, f, forgetful)
}

// stopAt is a Progress that interrupts a search when it says something.
type stopAt struct {
	words string
	stop  func()
}

func (s stopAt) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.words) {
		s.stop()
	}
	return len(line), nil
}

func TestAnInterruptedSearchKeepsItsFindingAndResumes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan := fuzz.Plan{Runs: 300, Dir: t.TempDir(), Progress: stopAt{"shrinking", cancel}}
	first, err := fuzz.Search(ctx, forgetful, plan)
	if err != nil || len(first.Findings) != 1 || first.Findings[0].Shrunk {
		t.Fatal(first, err)
	}
	mustReplay(t, first.Findings[0], forgetful)

	second := search(t, forgetful, plan)
	if second.Runs != first.Runs || len(second.Findings) != 1 || !second.Findings[0].Shrunk || second.Findings[0].Scenario != first.Findings[0].Scenario {
		t.Errorf("after\n%s\nit went on to\n%s", first, second)
	}
}

func TestAFindingThatWasFixedMeanwhileIsNotResumed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan := fuzz.Plan{Runs: 300, Dir: t.TempDir(), Progress: stopAt{"shrinking", cancel}}
	first, err := fuzz.Search(ctx, forgetful, plan)
	if err != nil || len(first.Findings) != 1 {
		t.Fatal(first, err)
	}
	plan.Runs = first.Runs + 1
	if second := search(t, correct, plan); len(second.Findings) > 0 || second.Runs != plan.Runs {
		t.Error(second)
	}
}

func TestASeedRepeatsASearch(t *testing.T) {
	// The tour is the same for every seed, so most of it is left out.
	o := correct
	o.Without = slices.DeleteFunc(generate.Features(), func(name string) bool { return name == "images" || name == "pod-failures" })
	reached := func(seed uint64) map[string]int { return search(t, o, fuzz.Plan{Runs: 16, Seed: seed}).Reached }
	if first := reached(1); !reflect.DeepEqual(first, reached(1)) || reflect.DeepEqual(first, reached(2)) {
		t.Error("seed 1 should reach what it reached before, and seed 2 something else")
	}
}

func TestShardsAddUp(t *testing.T) {
	dir := t.TempDir()
	for shard, want := range []sim.Verdict{sim.Inconclusive, sim.Inconclusive, sim.Passed} {
		search(t, correct, fuzz.Plan{Runs: 36, Shard: shard + 1, Shards: 3, Dir: filepath.Join(dir, fmt.Sprint(shard))})
		report, err := fuzz.Merge(dir, dir)
		if err != nil || report.Verdict != want || want == sim.Passed && report.Runs != 36 {
			t.Fatalf("after %d shards: %v\n%s", shard+1, err, report)
		}
	}
	search(t, correct, fuzz.Plan{Runs: 1, Name: "another operator", Dir: dir})
	if _, err := fuzz.Merge(dir); err == nil || !strings.Contains(err.Error(), "another operator") {
		t.Errorf("searches of two operators were added up: %v", err)
	}
}

func TestMergeRefusesWhatItCannotRead(t *testing.T) {
	for text, want := range map[string]string{`{"version": 3}`: "a newer one may", `{"version": 1, "sha`: "is damaged", `{}`: "not the record"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "search-1.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := fuzz.Merge(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestASearchInWhichNothingRollsIsInconclusive(t *testing.T) {
	o := correct
	o.Pin = map[string]any{".spec.paused": true}
	if report := search(t, o, fuzz.Plan{Runs: 3}); report.Verdict != sim.Inconclusive || !strings.Contains(report.String(), "never  rollout") {
		t.Error(report)
	}
}

func TestASampleThatIsRejectedIsAnError(t *testing.T) {
	o := correct
	o.Pin = map[string]any{".spec.replicas": -1}
	if _, err := fuzz.Search(t.Context(), o, fuzz.Plan{Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "spec.replicas") {
		t.Errorf("got %v", err)
	}
}

func TestAnEditThatIsRejectedIsNoFinding(t *testing.T) {
	o := correct
	o.Generators = map[string]func(*rand.Rand) any{".spec.settings.SIZE": func(r *rand.Rand) any { return []any{"large", "small", 5}[r.IntN(3)] }}
	if report := search(t, o, fuzz.Plan{Runs: 40}); report.Verdict != sim.Passed {
		t.Error(report)
	}
}

func TestAWorkerThatDiesIsACrash(t *testing.T) {
	o := cacheOptions(cacheOperator{})
	o.Sim.Releases[0].Setup = func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newCache()).Complete(reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) {
			go panic(errors.New("nobody recovers this"))
			return ctrl.Result{}, nil
		}))
	}
	report := search(t, o, fuzz.Plan{Runs: 5, Worker: worker(t), Workers: 1})
	if len(report.Findings) != 1 || report.Findings[0].Check != sim.Crash || report.Findings[0].Steps != 2 || !strings.Contains(report.String(), "nobody recovers this") {
		t.Error(report)
	}
}

func TestASearchPassesOnlyOnceEveryFeatureIsJudged(t *testing.T) {
	short := search(t, correct, fuzz.Plan{Runs: 7})
	if short.Verdict != sim.Inconclusive || short.Features["images"] != fuzz.Judged || short.Features["watch-faults"] != fuzz.NotJudged ||
		!strings.Contains(short.String(), "ended before it had judged") {
		t.Error(short, short.Features)
	}
	if _, applies := short.Features["storage"]; applies {
		t.Error("a Cache has no place for a claim")
	}
}

func TestASampleThatNeedsItsReplicasKeepsThem(t *testing.T) {
	report := search(t, quick(cacheOperator{quorum: 3}), fuzz.Plan{Runs: 7})
	if report.Features["images"] != fuzz.Judged {
		t.Error(report, report.Features)
	}
}

func TestASearchWhoseChecksCannotFireIsInconclusive(t *testing.T) {
	o := correct
	o.Sim.Checks = []sim.Check{sim.MixedRevision}
	if report := search(t, o, fuzz.Plan{Runs: 2}); !strings.Contains(report.String(), "inconclusive: nothing was checked: mixed-revision cannot fire") {
		t.Error(report)
	}
}

// rewriteRecord changes the one record in a folder.
func rewriteRecord(t *testing.T, dir string, change func(record map[string]any)) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "search-*.json"))
	text, err := os.ReadFile(paths[0])
	var record map[string]any
	if err = errors.Join(err, json.Unmarshal(text, &record)); err != nil {
		t.Fatal(err)
	}
	change(record)
	text, _ = json.Marshal(record)
	if err := os.WriteFile(paths[0], text, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestHalfTheRunsInconclusiveIsNoPass(t *testing.T) {
	dir := t.TempDir()
	search(t, correct, fuzz.Plan{Runs: 2, Dir: dir})
	rewriteRecord(t, dir, func(record map[string]any) { record["tally"].(map[string]any)["inconclusive"] = 1 })
	if report, err := fuzz.Merge(dir); err != nil || !slices.Contains(report.Doubts, "1 of 2 runs were inconclusive") {
		t.Error(report, err)
	}
}

func TestRunsOfAnotherBuildDoNotCount(t *testing.T) {
	for build, resumes := range map[string]bool{"": true, "another": false} {
		var progress strings.Builder
		plan := fuzz.Plan{Runs: 2, Dir: t.TempDir(), Progress: &progress}
		search(t, correct, plan)
		rewriteRecord(t, plan.Dir, func(record map[string]any) {
			record["finished"], record["build"] = false, cmp.Or(build, record["build"].(string))
			record["tally"].(map[string]any)["runs"] = 1000
		})
		if report := search(t, correct, plan); report.Runs == 1000 != resumes || strings.Contains(progress.String(), "starting afresh") == resumes {
			t.Errorf("after the build %q, there are %d runs:\n%s", build, report.Runs, &progress)
		}
	}

	dir := t.TempDir()
	search(t, correct, fuzz.Plan{Runs: 1, Dir: dir})
	rewriteRecord(t, dir, func(record map[string]any) { record["build"] = "another" })
	search(t, correct, fuzz.Plan{Runs: 1, Seed: 1, Dir: dir})
	if report, err := fuzz.Merge(dir); err != nil || !strings.Contains(report.String(), "of different builds") {
		t.Error(report, err)
	}
}

// The webhook panics on the edit, so the step that shows the finding is one that fails.
func TestAFindingBesideAFailedStepIsKept(t *testing.T) {
	o := cacheOptions(cacheOperator{})
	release, setup := o.Sim.Releases[0], o.Sim.Releases[0].Setup
	release.Install = append(release.Install, "testdata/cache/webhook.yaml")
	release.Setup = func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
			panic("no edit is expected")
		})})
		return setup(mgr)
	}
	report := search(t, o, fuzz.Plan{Runs: 1})
	if len(report.Findings) != 1 || report.Findings[0].Check != sim.Crash || report.Findings[0].Replay.Reproduced == 0 {
		t.Fatal(report)
	}
}

func TestSavedFilesHaveStandInsForSecrets(t *testing.T) {
	const password = "correct-horse-battery"
	secret := filepath.Join(t.TempDir(), "secret.yaml")
	if err := os.WriteFile(secret, []byte("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "+password+"}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	o := forgetful
	o.Samples = append(slices.Clone(o.Samples), secret)
	for _, o.WithSecrets = range []bool{false, true} {
		// Interrupted, it has not shrunk the Secret away, and its record has its corpus.
		ctx, cancel := context.WithCancel(t.Context())
		plan := fuzz.Plan{Runs: 300, Dir: t.TempDir(), Progress: stopAt{"shrinking", cancel}}
		report, err := fuzz.Search(ctx, o, plan)
		if cancel(); err != nil || len(report.Findings) == 0 {
			t.Fatal(report, err)
		}
		mustReplay(t, report.Findings[0], o)
		files, _ := filepath.Glob(filepath.Join(plan.Dir, "*"))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			hasPassword := strings.Contains(string(text), password) || strings.Contains(string(text), base64.StdEncoding.EncodeToString([]byte(password)))
			if info, _ := os.Stat(file); hasPassword != o.WithSecrets || info.Mode().Perm() != 0o600 {
				t.Errorf("with secrets %t, %s has mode %v and:\n%.2000s", o.WithSecrets, file, info.Mode(), text)
			}
		}
	}
}
