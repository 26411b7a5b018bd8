package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// disruption is a pod deleted, evicted or restarted in place, by anyone but the
// user.
type disruption struct {
	at  int
	pod *timeline.Life
	// unwanted is set if the user no longer wants the pod at all: its owner is
	// deleted, suspended or scaled down.
	unwanted bool
}

// share is the unnamed pods that an edit removes: those of one pair, or all.
type share struct {
	effect *effect
	pair   *twin.Pair
}

func (j *judge) findDisruptions() (all []disruption) {
	// spent counts the unnamed pods that each scale-down has accounted for.
	spent := map[share]int{}
	for at, e := range j.History {
		if w, ok := e.Fact.(history.Write); ok && w.Actor != history.User && w.Disrupts() {
			d := disruption{at: at, pod: j.Of(w.Before.GetUID())}
			d.unwanted = j.ownerDeleted(d) || j.suspended(d) || w.Removes() && j.scaledDown(d, spent)
			all = append(all, d)
		}
	}
	return all
}

// hasCause is the heart of spurious-rollout.
func (j *judge) hasCause(d disruption) bool {
	return d.unwanted || j.groupBroken(d) || j.edited(d) || j.surplus(d)
}

func (j *judge) ownerDeleted(d disruption) bool {
	namespace := j.Find(kube.Key{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: d.pod.Key.Namespace}, d.at)
	if namespace != nil && namespace.Doomed < d.at {
		return true
	}
	// The top-level object may have been deleted since it last owned the pod.
	owners := slices.Concat(j.Owners(d.pod, d.at-1), j.Owners(d.pod, d.pod.Created))
	return slices.ContainsFunc(owners, func(owner *timeline.Life) bool {
		return owner.Doomed < d.at && (owner.Key == d.pod.Root || j.WriteAt(owner.Doomed).Actor == history.User) &&
			(owner.Doomed > j.LastRest(d.at) || owner.Exists(d.at) || slices.Contains(j.Owners(d.pod, d.at-1), owner))
	})
}

func (j *judge) suspended(d disruption) bool {
	suspended, root := j.declaration(d.pod.Root).Suspended, j.Find(d.pod.Root, d.at)
	if suspended == "" || root == nil {
		return false
	}
	// A suspension from before the pod counts if it may not have been seen yet.
	versions := root.Since(j.LastRest(d.at))
	from := d.pod.Created
	if i := slices.IndexFunc(versions, func(v timeline.Version) bool { return !suspended.True(v.Object) }); i >= 0 {
		from = min(from, versions[i].At)
	}
	return slices.ContainsFunc(root.Between(from, d.at), func(v timeline.Version) bool { return suspended.True(v.Object) })
}

// scaledDown tells whether an edit that is not yet carried out removes the pod.
func (j *judge) scaledDown(d disruption, spent map[share]int) bool {
	since := max(j.regularAt(d), j.LastRest(d.pod.Created))
	view := j.view(d.pod, d.at-1, d.pod.Created)
	for _, e := range slices.Backward(j.EditsUpTo(d.at)) {
		if e.At < since {
			break
		}
		f := j.effect(e, j.SettingAt(e.At), d.pod.Root)
		switch pair := f.Of(view); {
		case pair == nil || pair.Before == nil:
		case f.resizes && !pair.Before.Stable:
			// Pods without names of their own may differ by an index, and any may go.
			if spent[share{effect: f}] < f.Before.Unnamed()-f.After.Unnamed() {
				spent[share{effect: f}]++
				return true
			}
		case pair.After == nil && (!pair.Before.Stable || f.Before.Named(view) != nil || f.After.Len() == 0):
			return true
		case pair.After != nil && spent[share{f, pair}] < pair.Before.Count-pair.After.Count:
			spent[share{f, pair}]++
			return true
		}
	}
	return false
}

// regularAt returns the last rest at which the pod was one of no more pods than
// its twin has, all of them ready; or -1.
func (j *judge) regularAt(d disruption) int {
	for rest := j.LastRest(d.at); rest > d.pod.Created; rest = j.LastRest(rest) {
		key := restKey{d.pod.Root, rest}
		regular, known := j.regular[key]
		if !known {
			pods := liveAt(j.PodsUnder(d.pod.Root), rest)
			regular = allAvailable(pods, rest) && len(pods) <= j.twinAt(rest).Under(d.pod.Root).Len()
			j.regular[key] = regular
		}
		if regular {
			return rest
		}
	}
	return -1
}

type restKey struct {
	root kube.Key
	rest int
}

// surplus tells whether the pod is a surge pod, or otherwise one too many.
func (j *judge) surplus(d disruption) bool {
	if j.regularAt(d) >= 0 {
		return false
	}
	view := j.view(d.pod, d.at-1, d.pod.Created)
	for _, inputs := range j.InputsBetween(d.pod.Created, d.at) {
		t := j.twin(j.SettingAt(d.pod.Created), inputs)
		family := t.Under(d.pod.Root)
		switch match := family.Match(view); {
		case t.Restless || family.Named(view) != nil:
		case match == nil || match.Stable || j.outnumbers(d, family):
			return true
		}
	}
	return false
}

// outnumbers is surplus for pods whose names say nothing. A pod that makes way
// for a younger one of another revision is being replaced, not trimmed.
func (j *judge) outnumbers(d disruption, family *twin.Family) bool {
	pods := liveAt(j.PodsUnder(d.pod.Root), d.at-1)
	view := j.view(d.pod, d.at-1, d.pod.Created)
	return len(pods) > family.Len() && !slices.ContainsFunc(pods, func(o *timeline.Life) bool {
		other := j.view(o, d.at-1, o.Created)
		match := family.Match(view)
		return o.Created > d.pod.Created && family.Match(other) == match &&
			slices.ContainsFunc(fieldpath.Diff(view.Fields, other.Fields), func(c fieldpath.Change) bool {
				return !j.isReal(c) && !match.Volatile.Has(c.Path)
			})
	})
}

// edited tells whether an edit that the pod has not received changes its group.
func (j *judge) edited(d disruption) bool {
	built := j.builtAt(d.pod, d.at)
	view := j.view(d.pod, d.at-1, built)
	edits := j.EditsUpTo(d.at)
	if earlier := j.EditsUpTo(built); j.undone(d, edits[len(earlier):]) {
		edits = earlier
	}
	for _, e := range slices.Backward(edits) {
		settings := []history.Setting{j.SettingAt(e.At)}
		if now := j.SettingAt(d.at); now != settings[0] && e.At > j.LastRest(d.at) {
			settings = append(settings, now) // It may be the new release that carries the edit out.
		}
		for _, setting := range settings {
			f := j.effect(e, setting, d.pod.Root)
			pair := f.Of(view)
			switch {
			case !f.changesGroupOf(pair):
			case e.At > built || j.lacks(d.pod, d.at, e, setting):
				return true
			case (pair == nil || !slices.ContainsFunc(pair.Changes, j.isReal)) && j.joinedOlderGroup(d, e, setting):
				return true
			}
		}
	}
	return false
}

// undone tells whether edits cancel each other out, and all has since come to
// rest with every pod ready. They are then no excuse for what happens later.
func (j *judge) undone(d disruption, edits []*timeline.Edit) bool {
	if len(edits) < 2 || slices.ContainsFunc(edits, func(e *timeline.Edit) bool { return e.Restarts == d.pod.Root }) {
		return false
	}
	first, last := edits[0], edits[len(edits)-1]
	if last.At > j.LastRest(d.at) || j.regularAt(d) != j.LastRest(d.at) {
		return false
	}
	net := &timeline.Edit{At: first.At, Before: first.Before, After: last.After, AddsOrRemoves: true}
	return len(j.effect(net, j.SettingAt(last.At), d.pod.Root).changed) == 0
}

// lacks tells whether a pod made after an edit was built from inputs before it:
// whether it has an old value, if only of a digest, that the edit changes.
func (j *judge) lacks(pod *timeline.Life, at int, edit *timeline.Edit, setting history.Setting) bool {
	built := j.builtAt(pod, at)
	view := j.view(pod, at-1, built)
	changes := func(e *timeline.Edit) []fieldpath.Change {
		if pair := j.effect(e, setting, pod.Root).Of(view); pair != nil {
			return pair.Changes
		}
		return nil
	}
	// A later edit may have brought the old value back. But until the cluster
	// rests, nobody can tell the value that came back from the one never changed.
	restored := sets.New[string]()
	for _, later := range j.EditsUpTo(built) {
		if later.At > edit.At && edit.At < j.LastRest(built) {
			for _, c := range changes(later) {
				if view.Fields.At(c.Path) == c.New {
					restored.Insert(c.Path)
				}
			}
		}
	}
	return slices.ContainsFunc(changes(edit), func(c fieldpath.Change) bool {
		return view.Fields.At(c.Path) == c.Old && !restored.Has(c.Path)
	})
}

// joinedOlderGroup is for a pod that an edit leaves as it is, and that so cannot
// show which inputs it was built from. Its fellow members can.
func (j *judge) joinedOlderGroup(d disruption, e *timeline.Edit, setting history.Setting) bool {
	return slices.ContainsFunc(j.groups()[j.groupOf(d.pod)], func(o *timeline.Life) bool {
		return o != d.pod && o.Created < d.at && o.Doomed > d.pod.Created &&
			(o.Created < e.At || j.lacks(o, min(d.at, o.Doomed), e, setting))
	})
}
