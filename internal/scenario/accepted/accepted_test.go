package accepted

import (
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

const (
	image    = ".spec.containers[agent].image"
	variable = ".spec.containers[app].env[MODE].value"
	hash     = ".metadata.labels.controller-revision-hash"
)

var everything = Scope{Rollback: true}

func change(path, old, now string) finding.Change {
	c := finding.Change{Path: path, New: &now}
	if old != "" {
		c.Old = &old
	}
	return c
}

// restart is the finding of one pod, at the switch from a release to the working tree.
func restart(from, pod string, diff ...finding.Change) finding.Finding {
	return finding.Finding{
		Check: check.SpuriousRollout, Summary: "pods were restarted", Objects: []string{"App default/" + pod}, Pods: []string{"default/" + pod},
		From: from, To: "current", Step: finding.Step{Text: "release current"}, Diff: diff,
	}
}

func loaded(t *testing.T, text string) *File {
	t.Helper()
	f, err := parse("accepted.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// accepting returns the text of a file after --accept.
func accepting(t *testing.T, text string, scope Scope, found ...finding.Finding) string {
	t.Helper()
	f := loaded(t, text)
	f.Record(found, Versions{"v1.4.0": {"v1.4.0"}, "current": {"v1.4.0-3-gabc"}})
	update, err := f.Update(scope)
	if err != nil {
		t.Fatal(err)
	}
	return string(update.Text)
}

func TestLaterRunsFailOnlyOnOtherFindings(t *testing.T) {
	ownImage := change(image, "example.com/op:v1.4.0", "example.com/op:v1.4.0-3-gabc")
	mode := change(variable, "", "fast")
	crash := finding.Finding{Check: check.Crash, Summary: "it panicked in reconcile 7", From: "v1.4.0", To: "current"}
	text := accepting(t, blank, everything, restart("v1.4.0", "a", ownImage, mode), restart("v1.4.0", "b", change(hash, "a1b2c3", "d4e5f6")), crash)

	with := func(f finding.Finding, edit func(*finding.Finding)) finding.Finding {
		edit(&f)
		return f
	}
	nextImage := change(image, "example.com/op:v1.5.0", "example.com/op:v1.6.0")
	for name, c := range map[string]struct {
		found    finding.Finding
		accepted bool
	}{
		"the same":                       {restart("v1.4.0", "a", ownImage, mode), true},
		"another object":                 {restart("v1.4.0", "z", mode), true},
		"its own image in any release":   {restart("v1.5.0", "a", nextImage), true},
		"another value of the hash":      {restart("v1.4.0", "b", change(hash, "a1b2c3", "0a0b0c")), true},
		"the crash, with another number": {with(crash, func(f *finding.Finding) { f.Summary = "it panicked in reconcile 9" }), true},
		"a hash that came along":         {with(restart("v1.5.0", "a", nextImage), func(f *finding.Finding) { f.Along = []finding.Change{change(hash, "a1", "b2")} }), true},

		"another repository":        {restart("v1.5.0", "a", change(image, "example.com/op:v1.5.0", "example.org/op:v1.6.0")), false},
		"another value":             {restart("v1.4.0", "a", change(variable, "", "slow")), false},
		"the field in a later pair": {restart("v1.5.0", "a", mode), false},
		"the hash in a later pair":  {restart("v1.5.0", "b", change(hash, "a1b2c3", "d4e5f6")), false},
		"a restart with no change":  {restart("v1.4.0", "a"), false},
		"another step":              {with(restart("v1.4.0", "a", mode), func(f *finding.Finding) { f.Step.Text = "scale up" }), false},
		"another kind":              {with(restart("v1.4.0", "a", mode), func(f *finding.Finding) { f.Objects = []string{"Cache default/a"} }), false},
		"another crash":             {with(crash, func(f *finding.Finding) { f.Summary = "it exited" }), false},
		"a field that came along":   {with(restart("v1.5.0", "a", nextImage), func(f *finding.Finding) { f.Along = []finding.Change{mode} }), false},
	} {
		if _, accepted := loaded(t, text).Sift([]finding.Finding{c.found}); (len(accepted) == 1) != c.accepted {
			t.Errorf("%s: want accepted to be %v, by:\n%s", name, c.accepted, text)
		}
	}
}

func TestWhatIsLeftOfAFindingIsWhatIsNew(t *testing.T) {
	ownImage := change(image, "op:v1.4.0", "op:v1.4.0-3-gabc")
	f := loaded(t, accepting(t, blank, everything, restart("v1.4.0", "a", ownImage)))
	whole := finding.Join([]finding.Finding{restart("v1.4.0", "a", ownImage), restart("v1.4.0", "b", ownImage, change(variable, "", "fast"))})
	news, _ := f.Sift([]finding.Finding{whole})
	if len(news) != 1 {
		t.Fatalf("got %v", news)
	}
	for _, want := range []string{"pods    b\n", "diff    " + variable + ": (unset) → fast\n  note    accepted.yaml accepts the rest: " + image} {
		if !strings.Contains(news[0].String(), want) {
			t.Errorf("want %q in:\n%s", want, news[0])
		}
	}
}

const edited = `# Ours.

version: 1
accepted:
# The agent follows the release.
- check: spurious-rollout
  reason: See the release notes.
  changes:
  - path: .spec.containers[*].image
    new: agent:*
  - path: .spec.hostname
- check: spurious-rollout
  summary: pods were restarted
  from: current
  to: v1.4.0
`

func TestStaleEntriesAreNamedAndEditsAreKept(t *testing.T) {
	found := restart("v1.4.0", "a", change(image, "agent:1", "agent:2"))
	f := loaded(t, edited)
	f.Sift([]finding.Finding{found})
	want := "accepted.yaml:11: spurious-rollout: .spec.hostname\naccepted.yaml:12: spurious-rollout: pods were restarted, current → v1.4.0"
	if got := strings.Join(f.Stale(everything), "\n"); got != want {
		t.Errorf("got:\n%s", got)
	}

	kept, _, _ := strings.Cut(edited, "  - path: .spec.hostname")
	for want, scope := range map[string]Scope{
		kept:   everything,
		edited: {Checks: []string{check.Crash}},
		strings.Replace(edited, "  - path: .spec.hostname\n", "", 1): {Releases: []string{"v1.4.0", "current"}},
	} {
		if got := accepting(t, edited, scope, found); got != want {
			t.Errorf("%+v:\n%s", scope, got)
		}
	}
}

func TestValuesStayText(t *testing.T) {
	for _, value := range []string{"true", "null", "", "1.30", "a: b\n# c\n", " \x1b[2J", "*", "\xff"} {
		found := restart("v1.4.0", "a", change(variable, "", value))
		text := accepting(t, blank, everything, found)
		if news, _ := loaded(t, text).Sift([]finding.Finding{found}); len(news) > 0 || strings.Contains(text, "\x1b") {
			t.Errorf("%q is not accepted by:\n%s", value, text)
		}
	}
}

func TestMistakesHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"accepted: []": `accepted.yaml:1: start the file with "version: 1"`,
		"version: 2":   "version 1, not 2",
		"version: 1\naccepted:\n- {check: crush, summary: a}":            `accepted.yaml:3: unknown check "crush"`,
		"version: 1\naccepted:\n- {check: crash}":                        "accepted.yaml:3: this entry needs changes or a summary",
		"version: 1\naccepted:\n- {check: crash, change: []}":            `accepted.yaml:3: unknown field "change"`,
		"version: 1\naccepted:\n- {check: crash, changes: [path: spec]}": "must start with a dot",
	} {
		if _, err := parse("accepted.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
