package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestOneRefusalIsShownOnce(t *testing.T) {
	r := &Result{Notes: []string{"something else"}}
	for i := range 16 {
		r.Notes = append(r.Notes, fmt.Sprintf("App default/app-%d was refused: no quota", i))
	}
	if text := r.Details(); strings.Count(text, "no quota") != 1 {
		t.Error(text)
	}
	wantAll(t, r.Details(), "and 15 more like it", "something else")
}

func TestNoAsideIsSaidTwice(t *testing.T) {
	r := &Result{Notes: []string{"an edit was refused", "something else", "an edit was refused"}}
	for number, text := range []string{"release v2", "release v1"} {
		r.Waived = append(r.Waived, finding.Finding{Check: check.SpuriousRollout, Reason: "announced", Step: finding.Step{Number: number + 1, Text: text}})
	}
	text := r.Details()
	if strings.Count(text, "an edit was refused") != 1 {
		t.Error(text)
	}
	wantAll(t, text, "after step 1, release v2 (announced)", "after step 2, release v1 (announced)")
}

func TestAPlanGroupsRestartsByCause(t *testing.T) {
	s := Switch{To: "v2"}
	for i := range 30 {
		s.Objects = append(s.Objects, Tally{Object: fmt.Sprint("App shop/app", i), Pods: 3})
	}
	var parts []finding.Finding
	restart := func(object, pod int, why, path string) {
		s.Objects[object].Restarted++
		parts = append(parts, finding.Finding{
			Check: check.SpuriousRollout, Summary: "pods were restarted; " + why, To: "v2", Step: finding.Step{Text: "release v2"},
			Objects: []string{s.Objects[object].Object}, Pods: []string{fmt.Sprintf("shop/app%d-%d", object, pod)}, Diff: []finding.Change{{Path: path}},
		})
	}
	restart(27, 0, "only a hash changed", ".metadata.labels.hash")
	restart(29, 0, "they really changed", ".configMaps[app29-config].mode")
	restart(29, 1, "they really changed", ".configMaps[app29-config].mode")
	restart(28, 0, "they really changed", ".configMaps[app28-config].mode")
	s.Objects[0].NotTested = true
	r := &Result{Switches: []Switch{s}, Findings: []finding.Finding{finding.Join(parts)}, fromState: true}
	r.decide()

	wantAll(t, r.Details(), "App shop/app29        2 of 3", "and 11 more objects   0 of 33", `
  plan: stored state → v2 restarts 4 of 90 pods, in 3 of 30 objects; it may restart more, in 1 that could not be tested
    3 pods, after "release v2": they really changed
      ~ .configMaps[app29-config].mode: (unset) → (unset)
      App shop/app28: 1 of 3
      App shop/app29: 2 of 3
    1 pod, after "release v2": only a hash changed`)
}

func TestALogCannotCommandTheTerminal(t *testing.T) {
	var log strings.Builder
	fmt.Fprintln(oneAtATime(&log), "a\x1b[2Jb")
	wantAll(t, log.String(), `a\x1b[2Jb`+"\n")
}
