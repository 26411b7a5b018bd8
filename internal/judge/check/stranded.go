package check

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// strandedObjects finds the objects that worked until the release changed, and that the
// new release fails on. It has no excuses: each sign is a comparison with the last release.
func (j *judge) strandedObjects() []violation {
	found := j.unwritable()
	for _, leg := range j.legs {
		// Stored state does not say how the last release fared.
		if leg.Previous == "" {
			continue
		}
		for _, root := range j.Roots() {
			if !j.worked(root, leg) {
				continue
			}
			for _, sign := range []func(kube.Key, evidence.Leg) (violation, bool){j.notInstallable, j.newlyFailing, j.ignored} {
				if f, shows := sign(root, leg); shows {
					f.cause = fmt.Sprint(leg.From, root.GroupKind, f.Summary)
					found = append(found, f)
					break
				}
			}
		}
	}
	return found
}

// worked tells whether an object of the user's had all its pods as a leg began.
func (j *judge) worked(root kube.Key, leg evidence.Leg) bool {
	return j.InputsAt(leg.From).Get(root) != nil && evidence.Needed(j.Timeline, root) && j.lacking(root, leg.From) == ""
}

// unwritable finds the objects that the API server, or the new release's webhook,
// refuses any write to. The probing may be the first to try one.
func (j *judge) unwritable() (found []violation) {
	for at, e := range j.withProbing {
		refused, ok := e.Fact.(history.Unwritable)
		at = min(at, len(j.History)-1)
		leg := j.legAt(at)
		if !ok || !j.inherits(leg) {
			continue
		}
		life := j.Find(refused.Key, at)
		if life == nil {
			continue
		}
		madeUnderThisRelease := life.Created > leg.From && !j.Restored
		if madeUnderThisRelease {
			continue
		}
		f := j.violation(at, at, refused.Key, "an object from before the release can no longer be written")
		f.Write, f.Notes = nil, []string{"the API server says: " + refused.Message}
		f.cause, f.certain = fmt.Sprint(leg.From, refused.Key.GroupKind, "unwritable"), true
		f.Rejected = true
		found = append(found, f)
	}
	return found
}

// notInstallable compares fresh installs of the object under the two releases.
func (j *judge) notInstallable(root kube.Key, leg evidence.Leg) (f violation, shows bool) {
	rests := j.restsIn(leg.From, leg.To)
	if len(rests) == 0 || j.Restored {
		return f, false
	}
	inputs, setting := j.InputsAt(leg.From), j.SettingAt(leg.From)
	now := j.twin(setting, inputs)
	rejected := j.rejected[twinKey{setting, inputs}]
	switch {
	case rejected != nil:
		if rejected.Key != root || rejected.Status.Code >= http.StatusInternalServerError || rejected.Status.Code == http.StatusNotFound {
			return f, false
		}
		f = j.violation(rests[0], leg.From, root, "an object that the last release ran can no longer be created")
		f.Notes, f.Rejected = []string{"the API server says: " + rejected.Status.Message}, true
	case j.twinFailed || now.Under(root).Len() > 0 || !j.comesUp(root, leg.From-1):
		return f, false
	default:
		f = j.violation(rests[0], leg.From, root, "an object that the last release ran gets no pods when it is created anew")
		f.Notes = j.lastComplaint(rests[0])
	}
	f.certain = true
	return f, true
}

// newlyFailing is for a release that keeps logging errors about the object, before any
// edit that could be to blame.
func (j *judge) newlyFailing(root kube.Key, leg evidence.Leg) (f violation, shows bool) {
	rests := j.restsIn(leg.From, leg.To)
	if len(rests) == 0 || j.InputsAt(rests[0]) != j.InputsAt(leg.From) {
		return f, false
	}
	complaint := j.failing(root, leg, rests[0])
	if complaint == "" {
		return f, false
	}
	before := j.legAt(leg.From - 1)
	rest := j.LastRest(leg.From)
	if rest < before.From || j.InputsAt(rest) != j.InputsAt(leg.From) {
		// The last release had no time to show how it fares with these inputs.
		return f, false
	}
	if j.failing(root, before, rest) != "" || j.keptComplaining(root, before, complaint) {
		return f, false
	}
	f = j.violation(rests[0], leg.From, root, "the release keeps failing to reconcile an object that the last one handled")
	f.Notes, f.certain = []string{"the operator last logged: " + complaint}, true
	return f, true
}

// ignored is for an object that lacks pods, and that the release has never acted on.
func (j *judge) ignored(root kube.Key, leg evidence.Leg) (f violation, shows bool) {
	if j.Restored {
		return f, false
	}
	for _, rest := range j.restsIn(leg.From, leg.To) {
		if !j.neglected(root, rest) || !allAvailable(j.Running(root, rest), rest) {
			continue
		}
		if f, short := j.shortfall(root, rest); short {
			f.Notes = slices.Insert(f.Notes, 0, f.Summary)
			f.Summary = "the release does not act on an object from before it"
			return f, true
		}
	}
	return f, false
}

// neglected tells whether a shortfall of pods at a rest is this check's to report.
func (j *judge) neglected(root kube.Key, rest int) bool {
	leg := j.legAt(rest)
	if !j.runs(Stranded) || leg.Previous == "" || !j.worked(root, leg) || !allAvailable(j.Running(root, rest), rest) {
		return false
	}
	return !slices.ContainsFunc(j.History[leg.From:rest], func(e history.Event) bool {
		w, ok := e.Fact.(history.Write)
		return ok && w.Substantial() && j.OperatorActs(w) && j.Of(w.Object().GetUID()).Root == root
	})
}
