package check

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// staleField is a field of a pod that, at a rest, still has the value that an edit
// took away. It is a candidate for missed-rollout. A restart that was asked for and
// has not come is one with no change.
type staleField struct {
	pod    *timeline.Life
	rest   int
	change fieldpath.Change
	// source is where the field is from, if it is ConfigMap or Secret contents.
	source effective.Use
	// counted is set if the field is seen to follow the number of pods.
	counted bool
}

// missedRollouts finds the edits that never reached the pods. At each rest it compares each
// running pod with its counterpart in a fresh install of the same inputs. A difference counts
// only in a field that some edit changed, and where the pod still has the value from before:
// an old pod may lack what a newer release adds, and nobody has asked for that.
func (j *judge) missedRollouts() (found []violation) {
	for _, rest := range j.Rests {
		if !slices.ContainsFunc(j.editsToWeigh(rest), j.canBeMissed) {
			continue
		}
		for _, root := range j.Roots() {
			// The pods that a deleted object leaves behind are nobody's to change.
			if root.Kind != "" && j.Object(root, rest) == nil {
				continue
			}
			for _, pod := range j.Running(root, rest) {
				found = slices.Concat(found, j.missedBy(pod, rest), j.missedResizes(pod, rest))
			}
		}
	}
	return slices.Concat(found, j.missedRotations(), j.undoneRestarts())
}

// canBeMissed is false of the first edit, which creates the objects, and of what an upgrade
// does only to stir the operator: it marks objects, scales them and adds more.
func (j *judge) canBeMissed(e *timeline.Edit) bool {
	if e == j.Edits[0] {
		return false
	}
	return !j.Upgrade || slices.ContainsFunc(e.Changes, func(c fieldpath.Change) bool { return !timeline.IsMark(c) && !isNumber(c) })
}

// missedBy returns a finding for each edit that has not reached a pod.
func (j *judge) missedBy(pod *timeline.Life, rest int) (found []violation) {
	unexcused := func(s staleField) bool { return !staleExcuses.excused(j, pod.Root, s) }
	started := startedAt(pod, rest)
	view := j.view(pod, rest, started)
	want := j.twinAt(rest).Under(pod.Root).Match(view)
	if want == nil {
		// There is nothing to compare with, which the excuses will say.
		unexcused(staleField{pod: pod, rest: rest})
		return nil
	}
	// The latest edit of a field is the one to blame, so they are taken backwards.
	blamed, counted := sets.New[string](), sets.New[string]()
	for _, e := range slices.Backward(j.editsToWeigh(rest)) {
		if len(e.Changes) > 0 && onlyChanges(e, timeline.IsMark) {
			// An operator may copy annotations to the pods that it makes, and leave older ones be.
			continue
		}
		f := j.effect(e, j.SettingAt(e.At), pod.Root)
		if f.restartsAll && started < e.At && unexcused(staleField{pod: pod, rest: rest}) {
			found = append(found, j.missed(pod, rest, e, "a restart was asked for, but did not reach every pod"))
		}
		pair := f.Of(view)
		if pair == nil {
			continue
		}
		var diff []fieldpath.Change
		for _, c := range pair.Changes {
			if f.resizes {
				counted.Insert(c.Path)
			}
			if blamed.Has(c.Path) || !j.isStale(c, view, want) {
				continue
			}
			if unexcused(staleField{pod: pod, rest: rest, change: c, source: sourceOf(c, pair), counted: counted.Has(c.Path)}) {
				blamed.Insert(c.Path)
				diff = append(diff, fieldpath.Change{Path: c.Path, Old: c.Old, New: want.Fields.At(c.Path)})
			}
		}
		if len(diff) > 0 {
			m := j.missed(pod, rest, e, "an edit never reached the pods; a fresh install has it")
			m.Diff = diff
			found = append(found, m)
		}
	}
	return found
}

func (j *judge) missed(pod *timeline.Life, rest int, e *timeline.Edit, summary string) violation {
	f := j.violation(rest, e.At, pod.Root, summary)
	f.Pods, f.Notes, f.cause = []string{podName(pod)}, j.lastComplaint(rest), fmt.Sprint(e.At)
	return f
}

// isStale tells whether a pod has a change's old value, where a fresh install now has
// another that makes a difference.
func (j *judge) isStale(c fieldpath.Change, pod *effective.Pod, want *twin.Pod) bool {
	if pod.Fields.At(c.Path) != c.Old || want.Fields.At(c.Path) == c.Old || want.Volatile.Has(c.Path) {
		return false
	}
	// Of all lists, only the init containers run in their order.
	if strings.HasSuffix(c.Path, fieldpath.Order) {
		return c.Path == ".spec.initContainers"+fieldpath.Order
	}
	return j.isReal(c)
}

func sourceOf(c fieldpath.Change, pair *twin.Pair) effective.Use {
	if use, ok := pair.After.Config[c.Path]; ok {
		return use
	}
	return pair.Before.Config[c.Path]
}

// followsCount is for a value such as the number of peers, which the pods that stay
// through a scale need not be told.
func (*judge) followsCount(s staleField) bool { return s.counted }

// placedAlready is for a node or zone that the operator chose, not the user.
func (j *judge) placedAlready(s staleField) bool {
	return j.isPlacement(s.change, s.pod.Root) && !j.writtenIn(s.pod.Root, s.rest).values.Has(unlisted(s.change.New.Text))
}

func (j *judge) staleUnderHold(s staleField) bool { return j.heldByWorkload(s.pod, s.rest) }

func (j *judge) staleUnderDeclaredHold(s staleField) bool { return j.declaredHold(s.pod.Root, s.rest) }

// mayReloadConfig is for contents that the pod may take up by itself, or that are the
// user's own to restart for. What the operator wrote, and the pod reads only as it
// starts, needs a restart.
func (j *judge) mayReloadConfig(s staleField) bool {
	if !effective.IsConfig(s.change.Path) || j.declaration(s.pod.Root).RestartsOnConfig {
		return false
	}
	source := j.Find(s.source.Source, s.rest)
	byOperator := source != nil && history.IsOperator(source.Since(s.rest)[0].Actor)
	return !byOperator || !s.source.AtStart
}

func (j *judge) freshInstallStuck(s staleField) bool { return !j.comesUp(s.pod.Root, s.rest) }

func (j *judge) rolloutBlocked(s staleField) bool {
	return slices.ContainsFunc(j.Running(s.pod.Root, s.rest), func(pod *timeline.Life) bool {
		return j.liveObstacle(pod, s.rest) != noObstacle
	})
}
