// Package evidence reads from a history whether a release did anything about an
// object. Without such proof, "it restarted nothing" would also be true of a release
// that never looked at the object, or that fails on it.
package evidence

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// Leg is the time from one change of release to the next.
type Leg struct {
	// Previous is empty for the first release. Release is empty while there is none.
	Previous, Release string
	// From is its first moment, and To the one after its last.
	From, To int
}

// Legs returns the legs of a history, which cover all of it.
func Legs(line *timeline.Timeline) []Leg {
	legs := []Leg{{To: len(line.History)}}
	for at, e := range line.History {
		current := &legs[len(legs)-1]
		if setting, ok := e.Fact.(history.Setting); ok && setting.Release != current.Release {
			current.To = at
			legs = append(legs, Leg{Previous: current.Release, Release: setting.Release, From: at, To: len(line.History)})
		}
	}
	return legs
}

// Proof says what a release did that shows it at work on an object.
type Proof string

// The proofs.
const (
	// Created: the user made the object, and the release gave it pods.
	Created Proof = "created"
	// Edited: the user edited it, and the release added, removed or replaced pods.
	Edited Proof = "edited"
	// Repaired: the user deleted something of its, and the release made that anew.
	Repaired Proof = "repaired"
	// Unprompted: the release added, removed or replaced pods of its own accord.
	Unprompted Proof = "unprompted"
)

// Act is a proof, and the moment at which it was complete.
type Act struct {
	Proof Proof
	At    int
}

// Needed tells whether it takes an operator to look after the pods under a top-level
// object. Kubernetes sees to a workload that the user made.
func Needed(line *timeline.Timeline, root kube.Key) bool {
	lives := line.Named(root)
	return len(lives) == 0 || lives[0].IsCustom() || lives[0].Creator != history.User
}

// Acts returns what a leg's release did about the pods under one top-level object:
// the first proof after each thing that the user did.
func Acts(line *timeline.Timeline, leg Leg, root kube.Key) (acts []Act) {
	r := reader{line: line, release: leg.Release, root: root, prompt: Unprompted}
	for _, at := range momentsOf(line, leg, root) {
		if at < leg.From || at >= leg.To {
			continue
		}
		switch fact := line.History[at].Fact.(type) {
		case history.Settled:
			r.reset(Unprompted)
		case history.Write:
			if proof := r.read(fact); proof != "" && !r.proved {
				r.proved = true
				acts = append(acts, Act{proof, at})
			}
		}
	}
	return acts
}

// momentsOf returns, in order, those that can change what a reader knows. Of several edits of
// other objects in a row, only the first can.
func momentsOf(line *timeline.Timeline, leg Leg, root kube.Key) []int {
	own := slices.Concat(line.Rests, line.WritesUnder(root))
	moments := append(slices.Clip(own), line.NextInputWrite(leg.From))
	for _, at := range own {
		moments = append(moments, line.NextInputWrite(at+1))
	}
	slices.Sort(moments)
	return slices.Compact(moments)
}

// reader follows the writes that concern one top-level object.
type reader struct {
	line    *timeline.Timeline
	release string
	root    kube.Key

	// prompt is what the release would be answering, and deleted the kind of what the
	// user took away.
	prompt  Proof
	deleted string
	// wrote is set once the release has written a pod or a workload since the prompt.
	wrote, proved bool
}

func (r *reader) reset(prompt Proof) {
	r.prompt, r.deleted, r.wrote, r.proved = prompt, "", false, false
}

// read takes a write of the user's, or one under the object. It returns a proof if that completes one.
func (r *reader) read(w history.Write) Proof {
	life := r.line.Of(w.Object().GetUID())
	if w.Actor == history.User {
		r.readPrompt(w, life)
		return ""
	}
	createsOrDisrupts := w.Before == nil || w.Disrupts()
	movesPod := life.IsPod() && createsOrDisrupts
	if history.IsProcessOf(w.Actor, r.release) && !life.IsInput() {
		if w.Before == nil && w.Key.Kind == r.deleted {
			return Repaired
		}
		r.wrote = r.wrote || movesPod || r.hasPods(life)
	}
	if r.wrote && movesPod {
		return r.prompt
	}
	return ""
}

func (r *reader) readPrompt(w history.Write, life *timeline.Life) {
	switch {
	case life.Root == r.root && !life.IsInput() && w.Removes():
		r.reset(Unprompted)
		r.deleted = w.Key.Kind
	case !life.IsInput() || w.Removes() || r.deleted != "":
	case w.Before == nil && life.Key == r.root:
		r.reset(Created)
	case r.prompt == Unprompted || r.proved:
		// The pods may follow any input, such as a Secret that the object names. An answer
		// that is under way is not cut short by the edit of another.
		r.reset(Edited)
	}
}

// hasPods tells whether an object is above any pod.
func (r *reader) hasPods(owner *timeline.Life) bool {
	for _, pod := range r.line.PodsUnder(r.root) {
		for _, above := range r.line.Owners(pod, pod.Created) {
			if above.Key == owner.Key {
				return true
			}
		}
	}
	return false
}
