package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Chart has a lane for each pod's name. Its axis is the order of events, since
// most of a run's time is spent waiting for nothing to happen.
type Chart struct {
	Steps, Releases []Span
	Faults          []Span
	Lanes           []Lane
	// Revisions are in order of appearance. A Span's Colour is an index into them.
	Revisions []string
	// NameWidth and TrackWidth are how many characters wide the two columns must be, for
	// every label to fit.
	NameWidth, TrackWidth int
}

// Lane is the pods that had one name.
type Lane struct {
	Name string
	// Blamed is set if a finding names it.
	Blamed bool
	Spans  []Span
}

// Span is a stretch of the axis.
type Span struct {
	// Left and Width are percentages.
	Left, Width float64
	// Text is its label, and Title says more.
	Text, Title string
	// State and Colour are a pod's.
	State  string
	Colour int

	// brief is the label to use if Text does not fit.
	brief    string
	from, to int
}

func newChart(line *timeline.Timeline, findings []finding.Finding, hide func(string) string) *Chart {
	c := &Chart{}
	c.mark(line)
	blamed := sets.New[string]()
	for _, f := range findings {
		blamed.Insert(f.Pods...)
	}
	lanes := map[string]int{}
	for _, root := range line.Roots() {
		pods := line.PodsUnder(root)
		revisionOf, first := revisions(pods), len(c.Lanes)
		for _, pod := range pods {
			name := pod.Key.Namespace + "/" + pod.Key.Name
			if _, known := lanes[name]; !known {
				lanes[name] = len(c.Lanes)
				c.Lanes = append(c.Lanes, Lane{Name: strings.TrimPrefix(name, "default/"), Blamed: blamed.Has(name)})
			}
			lane := &c.Lanes[lanes[name]]
			lane.Spans = append(lane.Spans, c.spansOf(line, pod, func(p *corev1.Pod) string { return hide(revisionOf(p)) })...)
		}
		slices.SortFunc(c.Lanes[first:], func(a, b Lane) int { return cmp.Compare(padded(a.Name), padded(b.Name)) })
		clear(lanes)
	}
	c.place(len(line.History))
	c.fitLabels()
	return c
}

var number = regexp.MustCompile(`\d+`)

// padded sorts web-2 before web-10.
func padded(name string) string {
	return number.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%012s", digits) })
}

func when(line *timeline.Timeline, at int) time.Duration {
	return line.History[at].At.Truncate(time.Millisecond)
}

// mark finds the steps, releases and faults.
func (c *Chart) mark(line *timeline.Timeline) {
	follow := func(spans []Span, at int, text, title string) []Span {
		if len(spans) > 0 {
			spans[len(spans)-1].to = at
		}
		return append(spans, Span{Text: text, Title: fmt.Sprintf("%s, at %v", title, when(line, at)), from: at, to: len(line.History)})
	}
	var release string
	for at, e := range line.History {
		switch fact := e.Fact.(type) {
		case history.Step:
			c.Steps = follow(c.Steps, at, fmt.Sprint(fact.Number, " ", fact.Text), fact.String())
			c.Steps[len(c.Steps)-1].brief = fmt.Sprint(fact.Number)
		case history.Setting:
			if fact.Release != release {
				release, c.Releases = fact.Release, follow(c.Releases, c.Steps[len(c.Steps)-1].from, fact.Release, "release "+fact.Release)
			}
		case history.Fault, history.Broken:
			c.Faults = append(c.Faults, Span{Title: fmt.Sprintf("%s, at %v", fact, when(line, at)), from: at, to: at})
		}
	}
}

func (c *Chart) spansOf(line *timeline.Timeline, life *timeline.Life, revisionOf func(*corev1.Pod) string) (spans []Span) {
	for _, v := range life.Versions {
		pod, state := v.Object.(*corev1.Pod), "unready"
		switch {
		case pod.DeletionTimestamp != nil:
			state = "terminating"
		case podstatus.Finished(pod):
			state = "finished"
		case history.Available(pod):
			state = "ready"
		}
		revision := revisionOf(pod)
		if !slices.Contains(c.Revisions, revision) {
			c.Revisions = append(c.Revisions, revision)
		}
		span := Span{State: state, Colour: slices.Index(c.Revisions, revision), from: v.At, to: min(life.Gone, len(line.History))}
		if n := len(spans); n > 0 && spans[n-1].State == state && spans[n-1].Colour == span.Colour {
			continue
		} else if n > 0 {
			spans[n-1].to = v.At
		}
		span.Title = fmt.Sprintf("%s: %s from %v, by %s", revision, state, when(line, v.At), v.Actor)
		spans = append(spans, span)
	}
	return spans
}

var revisionKey = regexp.MustCompile(`(?i)revision|(template|spec|generation)[-_.]?hash`)

// revisions returns what tells one object's pods apart by revision: the label
// for that which has the fewest values, or else their images.
func revisions(pods []*timeline.Life) func(*corev1.Pod) string {
	values := map[string]sets.Set[string]{}
	for _, life := range pods {
		for key, value := range life.At(life.Created).GetLabels() {
			if revisionKey.MatchString(key) {
				values[key] = values[key].Union(sets.New(value))
			}
		}
	}
	keys := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(values[a])-len(values[b]), cmp.Compare(a, b)) })
	return func(pod *corev1.Pod) string {
		for _, key := range keys {
			if value := pod.Labels[key]; value != "" {
				return value
			}
		}
		var images []string
		for _, container := range pod.Spec.Containers {
			images = append(images, container.Image)
		}
		return strings.Join(images, ", ")
	}
}

// place spaces evenly the moments at which anything begins or ends, but leaves
// each step a share, so that one in which nothing happened can still be seen.
func (c *Chart) place(end int) {
	all := [][]Span{c.Steps, c.Releases, c.Faults}
	for _, lane := range c.Lanes {
		all = append(all, lane.Spans)
	}
	weights := map[int]float64{end: 0}
	for _, span := range slices.Concat(all...) {
		weights[span.from], weights[span.to] = 1, 1
	}
	share := float64(len(weights)) / float64(max(len(c.Steps), 1))
	for _, step := range c.Steps {
		weights[step.from] += share
	}
	positions, total := map[int]float64{}, 0.0
	for _, at := range slices.Sorted(maps.Keys(weights)) {
		positions[at], total = total, total+weights[at]
	}
	for _, spans := range all {
		for i := range spans {
			s := &spans[i]
			s.Left, s.Width = 100*positions[s.from]/positions[end], 100*(positions[s.to]-positions[s.from])/positions[end]
		}
	}
}

// fitLabels makes the chart wide enough for the name of each pod and release, and for the
// number of each step. A step has its description too if there is room.
func (c *Chart) fitLabels() {
	// This much fits a laptop's screen, beside the names.
	const usualTrack = 110
	c.NameWidth, c.TrackWidth = labelWidth("release"), usualTrack
	for _, lane := range c.Lanes {
		c.NameWidth = max(c.NameWidth, labelWidth(lane.Name))
	}
	trackFor := func(s Span, label string) int {
		return int(math.Ceil(100 * float64(labelWidth(label)) / s.Width))
	}
	// Two releases in one step leave the first no time at all.
	c.Releases = slices.DeleteFunc(c.Releases, func(s Span) bool { return s.Width == 0 })
	for _, s := range slices.Concat(c.Releases, c.Steps) {
		c.TrackWidth = max(c.TrackWidth, trackFor(s, cmp.Or(s.brief, s.Text)))
	}
	for i, s := range c.Steps {
		if trackFor(s, s.Text) > c.TrackWidth {
			c.Steps[i].Text = s.brief
		}
	}
}

// labelWidth has a character to spare, and allows for those beyond ASCII to be wide.
func labelWidth(text string) int {
	width := 1
	for _, r := range printable.Line(text) {
		width++
		if r > unicode.MaxASCII {
			width++
		}
	}
	return width
}
