package report

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// markup would be more than text in each format. No API server takes it as a name.
const markup = "</i>\"'><img src=x onerror=\"document.title='taken'\">]]>|```[a](b)\x1b[2J"

// rollout reports on so many pods, each of which is replaced once.
func rollout(pods int) *Report {
	var h history.History
	record := func(facts ...history.Fact) {
		for _, fact := range facts {
			h = append(h, history.Event{At: time.Duration(len(h)) * time.Second, Fact: fact})
		}
	}
	write := func(verb kube.Verb, before, after kube.Object) history.Write {
		w := kube.Write{Before: before, After: after}
		w.Request = kube.Request{Actor: "operator v2", Verb: verb, Key: kube.KeyOf(w.Object())}
		return history.Write{Write: w}
	}
	pod := func(i, revision int) *corev1.Pod {
		return &corev1.Pod{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "default", Name: fmt.Sprint("web-", i, markup), UID: types.UID(fmt.Sprint(i, "-", revision)),
				Labels: map[string]string{"revision": fmt.Sprint(revision, markup)},
			},
			Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		}
	}
	record(history.Step{Number: 1, Text: "release " + markup}, history.Setting{Release: markup})
	for i := range pods {
		record(write(kube.Create, nil, pod(i, 1)))
	}
	record(history.Step{Number: 2, Text: "release v2"}, history.Setting{Release: "v2"}, history.Fault{Text: markup})
	f := finding.Finding{
		Check: check.SpuriousRollout, Summary: markup, Pods: []string{"default/" + pod(0, 1).Name}, Step: finding.Step{Number: 2},
		Diff:  []finding.Change{{Path: ".metadata.labels.revision", New: new(markup)}},
		Write: &finding.Write{Actor: "operator v2", Verb: "delete", Object: kube.KeyOf(pod(0, 1)).String(), At: fmt.Sprint(time.Duration(len(h)) * time.Second)},
	}
	for i := range pods {
		record(write(kube.Delete, pod(i, 1), nil), write(kube.Create, nil, pod(i, 2)))
	}
	line := timeline.New(h)
	return &Report{Verdict: engine.Findings, Cases: []Case{
		{
			Name: markup, Verdict: engine.Findings, Text: markup, Rerun: markup, Findings: []Finding{{Finding: f, Lead: leadTo(line, f)}},
			Table:    &engine.Table{Headings: []string{markup}, Rows: []engine.Row{{Object: markup, Cells: []engine.Tally{{Pods: pods, Restarted: pods}}}}},
			Plan:     []engine.Effect{{To: markup, Causes: []engine.Cause{{Why: markup, Diff: f.Diff, Objects: []engine.Restart{{Object: markup}}}}}},
			Evidence: []engine.Evidence{{Object: markup, Release: "v2", Proof: "edited"}}, Asides: []string{markup},
			Chart: newChart(line, []finding.Finding{f}, func(text string) string { return text }),
		},
		{Name: "idle", Verdict: engine.Inconclusive, Doubts: []string{"no pod was created"}},
		{Name: "search", Verdict: engine.Passed, Reached: []Situation{{"a rollout", 7}, {"a rollback", 0}}},
	}}
}

func written(t *testing.T, r *Report, name string) (path, text string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	if err := r.Write([]string{path}); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(data)
}

func TestAChartHasALaneForEachNameAndAColourForEachRevision(t *testing.T) {
	c := rollout(12).Cases[0]
	if len(c.Chart.Steps) != 2 || len(c.Chart.Releases) != 2 || len(c.Chart.Faults) != 1 || len(c.Chart.Lanes) != 12 {
		t.Fatalf("got %+v", c.Chart)
	}
	for i, lane := range c.Chart.Lanes {
		old, replacement := lane.Spans[0], lane.Spans[1]
		if lane.Name != fmt.Sprint("web-", i, markup) || lane.Blamed != (i == 0) || old.Colour != 0 || replacement.Colour != 1 ||
			old.Left+old.Width <= c.Chart.Steps[1].Left || old.Left+old.Width >= replacement.Left {
			t.Errorf("lane %d is %+v", i, lane)
		}
	}
	lead := c.Findings[0].Lead
	if i := slices.IndexFunc(lead, func(l Line) bool { return l.Blamed }); i != 2 || !strings.HasPrefix(lead[1].Text, "fault") || len(lead) != i+1+linesAfter {
		t.Errorf("want the step, its fault, the delete and what came next; got %+v", lead)
	}
}

func TestJUnitNeverShowsAnInconclusiveCaseAsHarmless(t *testing.T) {
	r := rollout(1)
	r.Error = "interrupted"
	var got struct {
		Suite junitSuite `xml:"testsuite"`
	}
	_, text := written(t, r, "report.xml")
	if err := xml.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	s := got.Suite
	if s.Tests != 4 || s.Failures != 1 || s.Errors != 2 || s.Cases[1].Error.Message != "no pod was created" || s.Cases[2].Error != nil ||
		s.Cases[0].Failure.Message != strings.ReplaceAll(markup, "\x1b", "\uFFFD") {
		t.Error(text)
	}
}

func TestMarkdownHasTablesAndNoControlCharacter(t *testing.T) {
	_, text := written(t, rollout(1), "report.md")
	for _, want := range []string{"| Pods restarted | ", " | **1 of 1** |\n", "| Field | Before | After |\n|---|---|---|\n| `.metadata.labels.revision` | `(unset)` | ", "````text\n</i>"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %s in:\n%s", want, text)
		}
	}
	if _, page := written(t, rollout(1), "report.html"); strings.Contains(text+page, "\x1b") {
		t.Error("an escape byte got through")
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for got, want := range map[markdown]markdown{
		prose("<b>a|b</b> *c* [d](e)"): `\<b\>a\|b\</b\> \*c\* \[d\](e)`,
		prose("ask @someone of #12"):   "ask `@someone` of `#12`",
		prose("1. a\n# b"):             "1\\. a<br>`#` b",
		code("`a`"):                    "`` `a` ``",
		code("a|<b>\n"):                `<code>a\|\<b\>\\n</code>`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	r := rollout(1)
	r.Cases[0].Findings = slices.Repeat(r.Cases[0].Findings, 1000)
	if _, text := written(t, r, "report.md"); len(text) > 65536 || !strings.Contains(text, "too long for a comment") {
		t.Errorf("it has %d bytes", len(text))
	}
}

func TestAFileThatCannotBeWrittenIsKnownBeforehand(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("folder.md", 0o755); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"report.pdf": ".html, .md, .xml", "absent/report.html": "needs the folder absent", "folder.md": "cannot be replaced",
		strings.Repeat("a", 300) + ".md": "too long",
	} {
		if err := Check([]string{file}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
