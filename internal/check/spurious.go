package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

func (j *judge) spuriousRollouts() (found []Finding) {
	// An operator that replaces pods without end needs explaining only once a pod.
	explained := map[string]bool{}
	for _, d := range j.disruptions() {
		if key := fmt.Sprint(j.StepAt(d.at).Number, d.pod.Key); !explained[key] && !j.hasCause(d) {
			explained[key] = true
			found = append(found, j.explainSpurious(d))
		}
	}
	return found
}

func (j *judge) explainSpurious(d disruption) Finding {
	f := j.finding(d.at, d.at, d.pod.Root, "")
	f.Pods, f.cause = []string{podName(d.pod)}, fmt.Sprint(f.Step.Number, d.pod.Root.GroupKind)
	old := j.view(d.pod, d.at-1, j.builtAt(d.pod, d.at))
	successor := j.successor(d, old)
	if successor == nil {
		f.Summary = "pods were deleted though nothing asked for it"
		return f
	}
	changes := fieldpath.Diff(old.Fields, successor.Fields)
	if match := j.twinAt(d.at).Under(d.pod.Root).Match(successor); match != nil {
		changes = slices.DeleteFunc(changes, func(c fieldpath.Change) bool { return match.Volatile.Has(c.Path) })
	}
	f.Diff = slices.DeleteFunc(slices.Clone(changes), func(c fieldpath.Change) bool { return !j.isReal(c) })
	f.Summary = "pods were restarted though nothing asked for it; "
	switch {
	case len(f.Diff) > 0:
		f.Summary += "they really changed"
		return f
	case len(changes) > 0:
		f.Summary, f.Diff = f.Summary+"only a hash changed", changes
	default:
		f.Summary += "they came back the same"
	}
	f.Moved = j.movements(d)
	return f
}

// successor returns the pod that took the disrupted one's place, or nil.
func (j *judge) successor(d disruption, old *effective.Pod) *effective.Pod {
	view := func(pod *timeline.Life) *effective.Pod { return j.view(pod, pod.Doomed-1, pod.Created) }
	if d.pod.Doomed != d.at {
		return j.view(d.pod, d.at, d.at)
	}
	if lives := j.Named(d.pod.Key); lives[len(lives)-1] != d.pod {
		return view(lives[slices.Index(lives, d.pod)+1])
	}
	// A surge brings the successor before the disruption.
	const considered = 50
	since := max(j.LastRest(d.at), d.pod.Created)
	candidates := slices.DeleteFunc(slices.Clone(j.PodsUnder(d.pod.Root)), func(pod *timeline.Life) bool {
		return pod.Created <= since || pod.Doomed < d.at
	})
	if len(candidates) == 0 {
		return nil
	}
	if slices.ContainsFunc(candidates, everRan) {
		candidates = slices.DeleteFunc(candidates, func(pod *timeline.Life) bool { return !everRan(pod) })
	}
	// A pod made after a rollback may be more like it than the one that replaced it.
	setting := j.SettingAt(candidates[0].Created)
	if later := slices.IndexFunc(candidates, func(pod *timeline.Life) bool { return j.SettingAt(pod.Created) != setting }); later >= 0 {
		candidates = candidates[:later]
	}
	return view(effective.Nearest(candidates[:min(len(candidates), considered)], func(pod *timeline.Life) int {
		return effective.Distance(old, view(pod))
	}))
}

// movements returns what changed in stored objects since the last rest: in the
// top-level object and what it owns, and from one revision to the next.
func (j *judge) movements(d disruption) (moved []Movement) {
	since := j.LastRest(d.at)
	previous := map[[2]string]*timeline.Life{}
	for _, life := range j.Lives {
		if life.Root != d.pod.Root || life.IsPod() || life.Key.Kind == "Secret" || life.Created > d.at {
			continue
		}
		m, before := Movement{Object: life.Key}, life
		if owner := j.Owner(life.At(life.Created)); owner != nil && isRevision(life.Key) {
			family := [2]string{life.Key.Kind, owner.Key.String()}
			if life.Created > since && previous[family] != nil {
				before, m.Against = previous[family], previous[family].Key
			}
			previous[family] = life
		}
		if m.Diff = fieldpath.Diff(stored(before.At(since)), stored(life.At(d.at))); len(m.Diff) > 0 {
			moved = append(moved, m)
		}
	}
	// Revisions hold what was hashed, so they explain most.
	slices.SortStableFunc(moved, func(a, b Movement) int { return len(b.Against.Kind) - len(a.Against.Kind) })
	return moved
}

// stored flattens an object, without what changes with every write.
func stored(o kube.Object) fieldpath.Fields {
	content := maps.Clone(fieldpath.Content(o))
	delete(content, "status")
	delete(content, "revision")
	content["metadata"] = nil
	fields := fieldpath.Flatten(content)
	for name, value := range o.GetLabels() {
		fields[fieldpath.Child(".metadata.labels", name)] = value
	}
	for name, value := range o.GetAnnotations() {
		fields[fieldpath.Child(".metadata.annotations", name)] = value
	}
	return fields
}

// storedDiff is what a write changed, or nothing if that may be secret.
func storedDiff(w history.Write) []fieldpath.Change {
	if w.Before == nil || w.After == nil || w.Key.Kind == "Secret" {
		return nil
	}
	return fieldpath.Diff(stored(w.Before), stored(w.After))
}
