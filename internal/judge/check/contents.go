package check

import (
	"maps"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// A pod's ConfigMaps and Secrets are written apart from its template, so the two can be of
// different ages. This file finds the restarts that come of that.

// takesUpConfig tells whether the user has changed a ConfigMap or Secret that the pod
// uses, in its lifetime and under this release. Many operators hash such contents
// without watching them, and so restart the pods whenever they next reconcile.
func (j *judge) takesUpConfig(d disruption) bool {
	pod := d.pod.Pod(d.at - 1)
	since := max(j.builtAt(d.pod, d.at), j.legAt(d.at).From)
	then, now := j.view(d.pod, d.at-1, since), j.view(d.pod, d.at-1, d.at)
	changes := fieldpath.Diff(then.Fields, now.Fields)
	return slices.ContainsFunc(effective.Uses(pod.Namespace, &pod.Spec), func(use effective.Use) bool {
		edited := j.InputsAt(since).Get(use.Source) != j.InputsAt(d.at).Get(use.Source)
		return edited && slices.ContainsFunc(changes, func(c fieldpath.Change) bool {
			return then.Config[c.Path].Source == use.Source || now.Config[c.Path].Source == use.Source
		})
	})
}

// hasOnlyContents tells whether a pod was made with an edit's new contents, but from a template
// that is older than those and has since been replaced. Twins do not show that if what marks the
// template is a time, or a digest that differs from one install to the next.
func (j *judge) hasOnlyContents(d disruption, e *timeline.Edit, pair *twin.Pair) bool {
	written, found := j.contentsWritten(d, e, pair)
	if !found {
		return false
	}
	rewrites := slices.DeleteFunc(j.writesToOwners(d, written), func(at int) bool {
		return !slices.ContainsFunc(storedDiff(j.WriteAt(at)), inTemplate)
	})
	if len(rewrites) > 0 && rewrites[0] > j.builtAt(d.pod, d.at) {
		return true
	}
	// An outgoing ReplicaSet still makes pods, and so does an operator whose cache is behind.
	return j.likeOneBefore(d.pod, written) && (len(rewrites) > 0 || j.comesBackOtherwise(d))
}

// contentsWritten returns when the last of an edit's new contents was written that a pod got.
func (j *judge) contentsWritten(d disruption, e *timeline.Edit, pair *twin.Pair) (written int, found bool) {
	if pair == nil || pair.Before == nil || pair.After == nil {
		return 0, false
	}
	built := j.builtAt(d.pod, d.at)
	got := j.view(d.pod, d.at-1, built)
	for _, c := range pair.Changes {
		use, isContents := pair.After.Config[c.Path]
		if !isContents {
			use, isContents = pair.Before.Config[c.Path]
		}
		source := j.Find(use.Source, built)
		if !isContents || source == nil {
			continue
		}
		for _, v := range source.Between(e.At, built) {
			if v.At >= e.At && j.view(d.pod, d.at-1, v.At).Fields.At(c.Path) == got.Fields.At(c.Path) {
				written, found = max(written, v.At), true
				break
			}
		}
	}
	return written, found
}

// likeOneBefore tells whether, contents aside, a pod was made just like one that its workload had
// between the last rest and a moment.
func (j *judge) likeOneBefore(pod *timeline.Life, at int) bool {
	asMade := func(p *timeline.Life) fieldpath.Fields { return j.view(p, p.Created, at).Fields }
	return slices.ContainsFunc(j.PodsUnder(pod.Root), func(other *timeline.Life) bool {
		wasThere := other.Created < at && other.Doomed > j.LastRest(at)
		return wasThere && other.Workload == pod.Workload && maps.Equal(asMade(other), asMade(pod))
	})
}

// comesBackOtherwise tells whether a pod has a successor that differs in more than contents.
func (j *judge) comesBackOtherwise(d disruption) bool {
	old := j.view(d.pod, d.at-1, j.builtAt(d.pod, d.at))
	successor := j.successor(d, old)
	return successor != nil && slices.ContainsFunc(fieldpath.Diff(old.Fields, successor.Fields), func(c fieldpath.Change) bool {
		return !effective.IsConfig(c.Path)
	})
}
