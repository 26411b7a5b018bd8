package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

func (j *judge) missedRollouts() (found []Finding) {
	for _, rest := range j.Rests {
		if len(j.EditsUpTo(rest)) < 2 {
			continue
		}
		for _, root := range j.Roots() {
			pods := liveAt(j.PodsUnder(root), rest)
			if len(pods) == 0 || j.onHold(root, rest) || j.unplaceable(pods, rest) {
				continue
			}
			if t := j.twinAt(rest); t.Restless || t.Stunted() || !t.Under(root).Up() {
				continue
			}
			for _, pod := range pods {
				found = append(found, j.missedBy(pod, rest)...)
			}
		}
	}
	return found
}

// missedBy returns a finding for each edit that has not reached a pod.
func (j *judge) missedBy(pod *timeline.Life, rest int) (found []Finding) {
	started := startedAt(pod, rest)
	view := j.view(pod, rest, started)
	want := j.twinAt(rest).Under(pod.Root).Match(view)
	waived := sets.New[string]() // paths that follow the number of pods
	for _, e := range slices.Backward(j.EditsUpTo(rest)) {
		f := j.effect(e, j.SettingAt(e.At), pod.Root)
		finding := func(summary string) Finding {
			m := j.finding(rest, e.At, pod.Root, summary)
			m.Pods, m.Notes, m.cause = []string{podName(pod)}, j.lastComplaint(rest), fmt.Sprint(e.At)
			return m
		}
		if f.restartsAll && started < e.At {
			found = append(found, finding("a restart was asked for, but did not reach every pod"))
		}
		pair := f.Of(view)
		if pair == nil {
			continue
		}
		var stale []fieldpath.Change
		for _, c := range pair.Changes {
			switch wanted := want.Fields.At(c.Path); {
			case f.resizes:
				waived.Insert(c.Path)
			case view.Fields.At(c.Path) == c.Old && wanted != c.Old && !want.Volatile.Has(c.Path) && !waived.Has(c.Path) && j.demands(c, pair, pod, rest):
				waived.Insert(c.Path)
				stale = append(stale, fieldpath.Change{Path: c.Path, Old: c.Old, New: wanted})
			}
		}
		if len(stale) > 0 {
			m := finding("an edit never reached the pods; a fresh install has it")
			m.Diff = stale
			found = append(found, m)
		}
	}
	return found
}

// demands tells whether a change between twins must show in live pods.
func (j *judge) demands(c fieldpath.Change, pair *twin.Pair, pod *timeline.Life, at int) bool {
	switch {
	case !j.isReal(c):
		return false
	case j.isPlacement(c, pod.Root):
		return j.stringsOf(pod.Root, at).Has(unlisted(c.New.Text))
	case strings.HasSuffix(c.Path, fieldpath.Order):
		return c.Path == ".spec.initContainers"+fieldpath.Order
	case !effective.IsConfig(c.Path) || j.declaration(pod.Root).RestartsOnConfig:
		return true
	}
	use, ok := pair.After.Config[c.Path]
	if !ok {
		use = pair.Before.Config[c.Path]
	}
	source := j.Find(use.Source, at)
	return use.AtStart && source != nil && history.IsOperator(source.Since(at)[0].Actor)
}

var holdField = regexp.MustCompile(`(?i)\.(partition|paused?)$`)

// onHold tells whether the user has asked for pods to stay as they are: by the
// declared hold, or by one that the operator hands on to a built-in workload.
func (j *judge) onHold(root kube.Key, at int) bool {
	o := j.Object(root, at)
	if o == nil {
		return root.Kind != ""
	}
	if j.declaration(root).Hold.True(o) {
		return true
	}
	asked := false
	for path, text := range stored(o) {
		asked = asked || text == "OnDelete" || holdField.MatchString(path) && text != "0" && text != "false"
	}
	return asked && slices.ContainsFunc(j.Lives, func(l *timeline.Life) bool {
		return l.Root == root && l.Live(at) && !isRevision(l.Key) && declare.For(l.Key.GroupKind, nil).Hold.True(l.At(at))
	})
}
