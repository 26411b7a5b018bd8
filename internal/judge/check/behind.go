package check

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// This file finds what is behind a disruption: the operator's write that set it off,
// and the stored objects that changed on the way.

// traceToOperator blames the operator's write in place of a built-in controller's. It is
// the first since the last rest that deleted an owner of the pod, or changed its
// template; or else the last that changed such an owner at all.
func (j *judge) traceToOperator(f *violation, d disruption) {
	if history.IsOperator(j.WriteAt(d.at).Actor) {
		return
	}
	behind := -1
	for _, at := range j.recentWritesToOwners(d) {
		behind = at
		if w := j.WriteAt(at); w.Removes() || slices.ContainsFunc(storedDiff(w), inTemplate) {
			break
		}
	}
	if behind >= 0 {
		f.Write, f.CarriedOut = &j.History[behind], f.Write
		f.Changed = storedDiff(j.WriteAt(behind))
	}
}

func inTemplate(c fieldpath.Change) bool { return fieldpath.Under(c.Path, ".spec.template") }

// recentWritesToOwners is writesToOwners since the last rest, in the pod's lifetime.
func (j *judge) recentWritesToOwners(d disruption) []int {
	return j.writesToOwners(d, max(j.LastRest(d.at), d.pod.Created))
}

// writesToOwners returns the moments up to a disruption at which the operator changed
// something above the pod, other than the user's own object.
func (j *judge) writesToOwners(d disruption, since int) (moments []int) {
	for _, owner := range j.Owners(d.pod, d.at-1) {
		if owner.IsInput() {
			continue
		}
		for _, v := range owner.Between(since, d.at) {
			moments = append(moments, v.At)
		}
		moments = append(moments, owner.Doomed)
	}
	slices.Sort(moments)
	return slices.DeleteFunc(moments, func(at int) bool {
		return at <= since || at > d.at || !history.IsOperator(j.WriteAt(at).Actor) || !j.WriteAt(at).Substantial()
	})
}

// workloadChanges is what the operator has changed above a pod since the last rest.
type workloadChanges []fieldpath.Change

func (j *judge) workloadChanges(d disruption) (changes workloadChanges) {
	for _, at := range j.recentWritesToOwners(d) {
		changes = append(changes, storedDiff(j.WriteAt(at))...)
	}
	return changes
}

// show tells whether a difference between a pod and its successor is among the changes. A
// workload of the operator's own kind may keep the value under any name.
func (changes workloadChanges) show(c fieldpath.Change) bool {
	return slices.ContainsFunc(changes, func(o fieldpath.Change) bool {
		samePlace := strings.HasSuffix(o.Path, strings.TrimPrefix(c.Path, ".spec"))
		sameValue := c.New.Set && o.New == c.New
		return samePlace || sameValue
	})
}

// mayCause tells whether such a difference can be why the pod was replaced. If the operator
// changed the pod's workload, only what changed there can be. The rest, such as a variable
// that a webhook now adds, every new pod would have gained anyway.
func (changes workloadChanges) mayCause(c fieldpath.Change) bool {
	// Contents are in no workload, though a hash of them may be.
	return len(changes) == 0 || effective.IsConfig(c.Path) || changes.show(c)
}

// movements returns what changed in stored objects since the last rest: in the
// top-level object and what it owns, and from one revision to the next. It leaves out
// other pods' workloads, and the object of a write that is shown already.
func (j *judge) movements(d disruption, shown *history.Event) (moved []movement) {
	since := j.LastRest(d.at)
	written, _ := shown.Fact.(history.Write)
	leftOut := sets.New(written.Key)
	for _, pod := range j.PodsUnder(d.pod.Root) {
		if pod.Workload != d.pod.Workload && pod.Workload != pod.Root {
			leftOut.Insert(pod.Workload)
		}
	}
	previous := map[[2]string]*timeline.Life{}
	for _, life := range j.LivesUnder(d.pod.Root) {
		// Endpoints follow the pods, and so explain nothing.
		mayExplain := !slices.Contains([]string{"Pod", "Secret", "Endpoints", "EndpointSlice"}, life.Key.Kind)
		if !mayExplain || life.Created > d.at || leftOut.Has(life.Key) {
			continue
		}
		m, before := movement{Object: life.Key}, life
		if owner := j.Owner(life.At(life.Created)); owner != nil && isRevision(life.Key) {
			// A workload's revisions only repeat its template.
			if leftOut.Has(owner.Key) {
				continue
			}
			family := [2]string{life.Key.Kind, owner.Key.String()}
			if life.Created > since && previous[family] != nil {
				before, m.Against = previous[family], previous[family].Key
			}
			previous[family] = life
		}
		m.Diff = fieldpath.Diff(stored(before.At(since)), stored(life.At(d.at)))
		if len(m.Diff) > 0 {
			moved = append(moved, m)
		}
	}
	// Revisions hold what was hashed, so they explain most.
	slices.SortStableFunc(moved, func(a, b movement) int { return len(b.Against.Kind) - len(a.Against.Kind) })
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
