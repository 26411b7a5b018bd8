package upgrade

import (
	"iter"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Probes yields the steps that follow any scenario, to find out whether its last release
// acts on the objects that it has had no reason to touch. Each is to settle before the
// next is asked for. Nothing comes after them, so they can spoil nothing.
func Probes(w *step.World) iter.Seq[step.Action] {
	return func(yield func(step.Action) bool) {
		tryWrites(w)
		v := look(w)
		scalable := slices.DeleteFunc(v.subjectsAbove(v.unproved()), func(life *timeline.Life) bool {
			_, found := v.count(w, life)
			return !found
		})
		if len(scalable) > 0 && !yield(probeByScaling(scalable)) {
			return
		}
		if unproved := look(w).unproved(); len(unproved) > 0 {
			yield(probeByDeleting(unproved))
		}
	}
}

// WriteProbe is the one part of Probes that can find something, and yields no step.
func WriteProbe(w *step.World) iter.Seq[step.Action] {
	return func(func(step.Action) bool) { tryWrites(w) }
}

// tryWrites finds the objects that can no longer be written since the release changed.
// It changes nothing.
func tryWrites(w *step.World) {
	v := look(w)
	if v.leg().Previous == "" {
		return
	}
	for _, life := range v.subjects() {
		// Any other failure says nothing about the object.
		_ = noteIfUnwritable(w, life.Key, w.TryWrite(life.At(v.now)))
	}
}

func (v view) leg() evidence.Leg {
	legs := evidence.Legs(v.Timeline)
	return legs[len(legs)-1]
}

// unproved returns the top-level objects with running pods on which the release has not
// been seen at work.
func (v view) unproved() []kube.Key {
	leg := v.leg()
	return slices.DeleteFunc(slices.Clone(v.Roots()), func(root kube.Key) bool {
		idle := leg.Release == "" || len(v.Running(root, v.now)) == 0
		return idle || !evidence.Needed(v.Timeline, root) || len(evidence.Acts(v.Timeline, leg, root)) > 0
	})
}

// subjectsAbove returns the user's objects whose edits may reach the pods under some
// top-level objects.
func (v view) subjectsAbove(roots []kube.Key) []*timeline.Life {
	unowned := slices.ContainsFunc(roots, v.isUnowned)
	return slices.DeleteFunc(v.subjects(), func(life *timeline.Life) bool {
		mayManageUnowned := unowned && life.IsCustom()
		return !slices.Contains(roots, life.Key) && !mayManageUnowned
	})
}

// probeByScaling changes each object's count.
type probeByScaling []*timeline.Life

func (probeByScaling) String() string { return "probe: scale" }

func (p probeByScaling) Do(w *step.World) error {
	v := look(w)
	for _, life := range p {
		count, _ := v.count(w, life)
		// If that is refused, a deletion will have to do.
		_ = v.changeCount(w, life.Key, count)
	}
	return nil
}

// probeByDeleting takes from each object something that only its operator can bring back.
type probeByDeleting []kube.Key

func (probeByDeleting) String() string { return "probe: delete a part of each object" }

func (p probeByDeleting) Do(w *step.World) error {
	v := look(w)
	for _, root := range p {
		if part := v.part(root); part != nil {
			// If that fails, the object has no proof, and the verdict says so.
			_ = (&step.Delete{Object: refOf(part.Key)}).Do(w)
		}
	}
	// An operator that does not watch what it makes needs to be woken.
	for _, life := range v.subjectsAbove(p) {
		_ = (&step.Patch{Object: refOf(life.Key), Merge: annotate("probed").patch()}).Do(w)
	}
	return nil
}

// part returns the topmost of the things above an object's first pod that are not the
// user's: its workload, or the pod itself.
func (v view) part(root kube.Key) *timeline.Life {
	pods := v.Running(root, v.now)
	if len(pods) == 0 {
		return nil
	}
	part := pods[0]
	for _, owner := range v.Owners(pods[0], v.now) {
		if owner.Creator != history.User {
			part = owner
		}
	}
	return part
}
