package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// An edit is the commonest cause of a restart, and so the one that needs the
// tightest bounds. It reaches only the groups whose pods it changes. It is spent
// once its object has come to rest whole. And it pays for each pod once.

// spending is what the user's edits have excused so far.
type spending struct {
	// onPods has the pods, by name, that an edit has paid for.
	onPods sets.Set[podCharge]
	// onGroups has the moment at which an edit first paid for a pod of a group.
	onGroups map[groupCharge]int
	// overdrawn has the disruptions that an edit would have excused, had it not paid
	// for their pod already.
	overdrawn  map[disruption]*timeline.Edit
	scaledDown map[disruption]bool
}

type podCharge struct {
	edit *timeline.Edit
	pod  kube.Key
}

type groupCharge struct {
	edit  *timeline.Edit
	group group
}

func newSpending() spending {
	return spending{onPods: sets.New[podCharge](), onGroups: map[groupCharge]int{}, overdrawn: map[disruption]*timeline.Edit{}}
}

// edited tells whether an edit that the pod has not received changes its group.
func (j *judge) edited(d disruption) bool {
	return j.charge(d, func(f *effect, pair *twin.Pair) bool { return pair != nil && f.changed.Has(f.groupOf(pair)) })
}

// editedOthers tells whether edits change some of the object's groups, and none the pod's own.
func (j *judge) editedOthers(d disruption) bool {
	view := j.view(d.pod, d.at-1, j.builtAt(d.pod, d.at))
	others := false
	for _, e := range j.unspentEdits(d) {
		f := j.effect(e, j.SettingAt(e.At), d.pod.Root)
		pair := f.Of(view)
		if pair == nil || f.changed.Has(f.groupOf(pair)) {
			return false
		}
		others = others || len(f.changed) > 0
	}
	return others
}

// restartRequested is edited for a restart that the twins do not show.
func (j *judge) restartRequested(d disruption) bool {
	return j.charge(d, func(f *effect, _ *twin.Pair) bool { return f.restartsAll })
}

// editedWhileStuck is edited for a group whose twins stop short of some members.
func (j *judge) editedWhileStuck(d disruption) bool {
	return j.charge(d, func(f *effect, pair *twin.Pair) bool { return pair != nil && f.obscured.Has(f.groupOf(pair)) })
}

// charge finds the oldest edit that concerns the pod and can still pay for it, and
// has it do so. The oldest, since an operator that is behind works through them in order.
func (j *judge) charge(d disruption, concerns func(*effect, *twin.Pair) bool) bool {
	built := j.builtAt(d.pod, d.at)
	view := j.view(d.pod, d.at-1, built)
	for _, e := range j.unspentEdits(d) {
		for _, setting := range j.settingsFor(e, d.at) {
			f := j.effect(e, setting, d.pod.Root)
			pair := f.Of(view)
			if !concerns(f, pair) || !j.awaits(d, e, setting, pair) {
				continue
			}
			if j.paidAlready(d, e, pair) {
				j.spent.overdrawn[d] = e
				continue
			}
			j.spent.onPods.Insert(podCharge{e, d.pod.Key})
			if charge := (groupCharge{e, j.groupOf(d.pod)}); j.spent.onGroups[charge] == 0 {
				j.spent.onGroups[charge] = d.at
			}
			return true
		}
	}
	return false
}

// late tells whether a spent edit of this leg would otherwise have excused the disruption.
func (j *judge) late(d disruption) bool {
	built := j.builtAt(d.pod, d.at)
	return slices.ContainsFunc(j.EditsUpTo(d.at), func(e *timeline.Edit) bool {
		if e.At < max(built, j.legAt(d.at).From) {
			return false
		}
		f := j.effect(e, j.SettingAt(e.At), d.pod.Root)
		pair := f.Of(j.view(d.pod, d.at-1, built))
		changesItsGroup := pair != nil && f.changed.Has(f.groupOf(pair))
		return f.restartsAll || changesItsGroup
	})
}

// settingsFor returns the settings under which an edit may be carried out by a moment.
// If the release has changed since, with no rest between, it may be the new one's work.
func (j *judge) settingsFor(e *timeline.Edit, at int) []history.Setting {
	then, now := j.SettingAt(e.At), j.SettingAt(at)
	if now != then && e.At > j.LastRest(at) {
		return []history.Setting{then, now}
	}
	return []history.Setting{then}
}

// unspentEdits returns the edits since the pod's object was last at rest and whole.
func (j *judge) unspentEdits(d disruption) []*timeline.Edit {
	edits := j.EditsUpTo(d.at)
	earlier := j.EditsUpTo(j.builtAt(d.pod, d.at))
	if j.undone(d, edits[len(earlier):]) {
		edits = earlier
	}
	for _, rest := range slices.Backward(j.restsIn(-1, d.at)) {
		if j.wholeAt(d.pod.Root, rest) {
			return edits[min(len(j.EditsUpTo(rest)), len(edits)):]
		}
	}
	return edits
}

// wholeAt tells whether, at a rest, nothing kept the edits so far from reaching an
// object's pods. Whatever has not reached them by then is missed-rollout's to report.
func (j *judge) wholeAt(root kube.Key, rest int) bool {
	key := restKey{root, rest}
	whole, known := j.whole[key]
	if !known {
		pods := j.Running(root, rest)
		whole = len(pods) > 0 && allAvailable(pods, rest) && !j.onHold(root, rest) && j.comesUp(root, j.sameSince(root, rest))
		j.whole[key] = whole
	}
	return whole
}

// comesUp tells whether a fresh install of a moment's inputs gives an object all its pods.
func (j *judge) comesUp(root kube.Key, at int) bool {
	if pods := j.Running(root, at); j.isFreshInstall(root, at) && len(pods) > 0 && allAvailable(pods, at) {
		return true
	}
	t := j.twinAt(at)
	return !t.Restless && !t.Incomplete() && t.Under(root).Up()
}

// undone tells whether edits cancel each other out, and all has since come to
// rest with every pod ready. Even under a hold, they then excuse nothing.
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

// awaits tells whether an edit has yet to reach the pod.
func (j *judge) awaits(d disruption, e *timeline.Edit, setting history.Setting, pair *twin.Pair) bool {
	if e.At > j.builtAt(d.pod, d.at) || j.lacks(d.pod, d.at, e, setting) || j.hasOnlyContents(d, e, pair) {
		return true
	}
	// A pod that the edit leaves as it is cannot show which inputs it was built from.
	// Its fellow members can.
	unchanged := pair == nil || !slices.ContainsFunc(pair.Changes, j.isReal)
	return unchanged && j.joinedOlderGroup(d, e, setting)
}

// paidAlready tells whether the pod replaced one that an edit has paid for.
func (j *judge) paidAlready(d disruption, e *timeline.Edit, pair *twin.Pair) bool {
	if j.spent.onPods.Has(podCharge{e, d.pod.Key}) {
		return true
	}
	// Where names do not say which pod replaced which, contents do: this one was built
	// once the rollout had begun, and has a part of the edit already.
	built := j.builtAt(d.pod, d.at)
	began := j.spent.onGroups[groupCharge{e, j.groupOf(d.pod)}]
	if pair == nil || pair.Either().Stable || began == 0 || began > built {
		return false
	}
	view := j.view(d.pod, d.at-1, built)
	return slices.ContainsFunc(pair.Changes, func(c fieldpath.Change) bool {
		return !effective.IsConfig(c.Path) && view.Fields.At(c.Path) == c.New
	})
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
		if later.At <= edit.At || edit.At >= j.LastRest(built) {
			continue
		}
		for _, c := range changes(later) {
			if view.Fields.At(c.Path) == c.New {
				restored.Insert(c.Path)
			}
		}
	}
	return slices.ContainsFunc(changes(edit), func(c fieldpath.Change) bool {
		return view.Fields.At(c.Path) == c.Old && !restored.Has(c.Path)
	})
}

// joinedOlderGroup tells whether the pod has shared its group with one that is from
// before an edit.
func (j *judge) joinedOlderGroup(d disruption, e *timeline.Edit, setting history.Setting) bool {
	for _, other := range j.groups()[j.groupOf(d.pod)] {
		if other == d.pod || other.Created >= d.at || other.Doomed <= d.pod.Created {
			continue
		}
		if other.Created < e.At || j.lacks(other, min(d.at, other.Doomed), e, setting) {
			return true
		}
	}
	return false
}
