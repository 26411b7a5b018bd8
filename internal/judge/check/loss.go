package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// dataLosses finds what an operator threw away and cannot make again: a claim's contents, a
// generated password, the address that clients have for a Service.
func (j *judge) dataLosses() (found []violation) {
	for _, s := range j.spans() {
		for _, l := range j.lostClaims(s) {
			if !claimExcuses.excused(j, l.pod.Root, l) {
				found = append(found, j.claimLost(l))
			}
		}
		for _, m := range j.movedServices(s) {
			if !addressExcuses.excused(j, m.service.Root, m) {
				found = append(found, j.addressLost(m))
			}
		}
	}
	for _, r := range j.renewals() {
		if !r.isKeyMaterial() && !renewalExcuses.excused(j, r.root, r) {
			found = append(found, j.valueLost(r))
		}
	}
	return found
}

// lostClaim is a claim that a ready pod had at a rest, and that was then deleted or left behind.
// It is a candidate for data-loss.
type lostClaim struct {
	span
	pod, claim *timeline.Life
	volume     string
	// at is when the claim was deleted, or else when its heir was made.
	at int
	// heir is the pod that goes on without the claim, and fresh the empty one that it has
	// instead. Either may be nil.
	heir, fresh *timeline.Life
}

// claimOf returns the claim behind a pod's volume at a moment, or nil.
func (j *judge) claimOf(pod *timeline.Life, volume string, at int) *timeline.Life {
	key, has := effective.ClaimKeys(pod.Pod(at))[volume]
	if !has {
		return nil
	}
	return j.Find(key, at)
}

func (j *judge) lostClaims(s span) (lost []lostClaim) {
	for _, root := range j.Roots() {
		for _, pod := range j.Available(root, s.from) {
			for _, volume := range slices.Sorted(maps.Keys(effective.ClaimKeys(pod.Pod(s.from)))) {
				claim := j.claimOf(pod, volume, s.from)
				if claim == nil || !claim.Live(s.from) || j.Owner(claim.At(s.from)) == pod {
					continue
				}
				l := lostClaim{span: s, pod: pod, claim: claim, volume: volume}
				if !j.isMounted(claim, root, s.to) {
					l.heir, l.fresh = j.heirOf(l)
				}
				switch {
				case s.has(claim.Doomed):
					l.at = claim.Doomed
				case l.heir != nil:
					l.at = l.heir.Created
				default:
					continue
				}
				if j.WriteAt(l.at).Actor != history.User {
					lost = append(lost, l)
				}
			}
		}
	}
	return lost
}

func (j *judge) isMounted(claim *timeline.Life, root kube.Key, at int) bool {
	return claim.Exists(at) && slices.ContainsFunc(j.Running(root, at), func(pod *timeline.Life) bool {
		return slices.Contains(slices.Collect(maps.Values(effective.ClaimKeys(pod.Pod(at)))), claim.Key)
	})
}

// heirOf finds a new pod that does the old one's work on an empty claim, or on none. One that
// was given a claim with something in it, be that old, cloned or the user's, is no such pod.
func (j *judge) heirOf(l lostClaim) (heir, fresh *timeline.Life) {
	for _, pod := range j.Running(l.pod.Root, l.to) {
		if pod.Created < l.from || !j.succeeds(pod, l.pod, l.span) {
			continue
		}
		_, hasVolume := effective.ClaimKeys(pod.Pod(l.to))[l.volume]
		claim := j.claimOf(pod, l.volume, l.to)
		emptied := claim != nil && l.has(claim.Created) && claim.Creator != history.User && claimSpec(claim).DataSource == nil && claimSpec(claim).VolumeName == ""
		switch {
		case emptied && (heir == nil || pod.Key == l.pod.Key):
			heir, fresh = pod, claim
		case !hasVolume && (pod.Key == l.pod.Key || l.pod.Pod(l.from).GenerateName != "" && pod.Workload == l.pod.Workload):
			return pod, nil
		}
	}
	return heir, fresh
}

// claimSpec is as the claim was created, before it was bound.
func claimSpec(claim *timeline.Life) (spec corev1.PersistentVolumeClaimSpec) {
	if c, ok := claim.At(claim.Created).(*corev1.PersistentVolumeClaim); ok {
		spec = c.Spec
	}
	return spec
}

func (j *judge) claimLost(l lostClaim) violation {
	summary := "a claim in use was deleted though nothing asked for it"
	if l.at != l.claim.Doomed {
		summary = "pods were moved off their claims, and start with no data"
	}
	f := j.violation(l.at, l.at, l.pod.Root, summary)
	f.Pods, f.cause = []string{podName(l.pod)}, fmt.Sprint("claims ", f.Step.Number, l.pod.Root.GroupKind)
	f.Notes = []string{fmt.Sprintf("%s kept its volume %q in the claim %s", l.pod.Key.Name, l.volume, l.claim.Key.Name)}
	if l.fresh != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("%s has a new, empty one, %s", l.heir.Key.Name, l.fresh.Key.Name))
	} else if l.heir != nil {
		f.Notes = append(f.Notes, l.heir.Key.Name+" has no claim for it")
	}
	return f
}

// editsSinceClaim returns the edits that a claim may not reflect, the latest first.
func (j *judge) editsSinceClaim(l lostClaim) []*timeline.Edit {
	edits := slices.Clone(j.editsIn(span{j.LastRest(l.claim.Created), l.at}))
	slices.Reverse(edits)
	return edits
}

// claimsOwnerDeleted is for the object's own deletion, and for what Kubernetes does, by a
// retention policy, when the user deletes or scales a workload under it.
func (j *judge) claimsOwnerDeleted(l lostClaim) bool {
	if j.deletedIn(l.pod.Root, span{l.from, l.at}) {
		return true
	}
	byKubernetes := l.at == l.claim.Doomed && !history.IsOperator(j.WriteAt(l.at).Actor)
	return byKubernetes && j.tamperedIn(l.span, func(key kube.Key) bool { return key == l.pod.Workload })
}

// claimScaledAway is for a pod that an edit removes. A workload that gives way to another
// has not been scaled down.
func (j *judge) claimScaledAway(l lostClaim) bool {
	d := disruption{min(l.pod.Doomed, l.at), l.pod}
	if l.heir != nil && l.heir.Workload != l.pod.Workload && j.replacesWorkload(l) {
		return false
	}
	if j.suspended(d) || l.heir == nil && j.surplus(d) {
		return true
	}
	view, gone := j.view(l.pod, l.from, l.pod.Created), j.Find(l.pod.Key, l.to) == nil
	return slices.ContainsFunc(slices.Concat(j.unspentEdits(d), j.editsIn(l.span)), func(e *timeline.Edit) bool {
		f := j.effect(e, j.SettingAt(e.At), l.pod.Root)
		fewer := f.After.Replicas()[l.pod.Workload] < f.Before.Replicas()[l.pod.Workload] || f.After.Len() < f.Before.Len()
		return fewer && (gone || f.After.Named(view) == nil)
	})
}

// replacesWorkload tells whether one edit, or none, took the old workload away and brought the new.
func (j *judge) replacesWorkload(l lostClaim) bool {
	return !slices.ContainsFunc(j.editsIn(l.span), func(e *timeline.Edit) bool {
		f := j.effect(e, j.SettingAt(e.At), l.pod.Root)
		before, after := f.Before.Replicas(), f.After.Replicas()
		return before[l.pod.Workload] > 0 && after[l.pod.Workload] == 0 && len(after) < len(before)
	})
}

var nameField = regexp.MustCompile(`(?i)(name|prefix|suffix)$`)

// claimRenamed is for a part of the object to which the user has given another name.
func (j *judge) claimRenamed(l lostClaim) bool {
	return l.fresh != nil && renames(j.editsSinceClaim(l), l.claim.Key.Name, l.fresh.Key.Name)
}

// renames tells whether a name has gained a part that some edit wrote as a name or as a new key.
// It may have had the same word already, for something else.
func renames(edits []*timeline.Edit, before, after string) bool {
	isNew := func(part string) bool {
		return part != "" && strings.Count(fenced(after), fenced(part)) > strings.Count(fenced(before), fenced(part))
	}
	return slices.ContainsFunc(edits, func(e *timeline.Edit) bool {
		return slices.ContainsFunc(e.Changes, func(c fieldpath.Change) bool {
			keys := strings.FieldsFunc(c.Path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
			return nameField.MatchString(c.Path) && isNew(c.New.Text) || !c.Old.Set && slices.ContainsFunc(keys, isNew)
		})
	})
}

// fenced gives each word of a name a dash of its own on either side, so that only whole words match.
func fenced(name string) string { return "-" + strings.ReplaceAll(name, "-", "--") + "-" }

// storageRemoved is for an edit after which a fresh install has no claim for that volume.
func (j *judge) storageRemoved(l lostClaim) bool {
	view := j.view(l.pod, l.from, l.pod.Created)
	return slices.ContainsFunc(j.editsSinceClaim(l), func(e *timeline.Edit) bool {
		pair := j.effect(e, j.SettingAt(e.At), l.pod.Root).Of(view)
		if pair == nil || pair.Before == nil || pair.After == nil {
			return false
		}
		had, has := effective.ClaimKeys(pair.Before.Object)[l.volume], effective.ClaimKeys(pair.After.Object)[l.volume]
		isUsers := func(claim kube.Key) bool { return e.After.Get(claim) != nil || e.Before.Get(claim) != nil }
		return had.Name != "" && (has.Name == "" || had != has && (isUsers(had) || isUsers(has)))
	})
}

// storageBroken is for a pod whose node, or one of whose claims or volumes, the user broke.
// To kill the pod alone does not harm its data.
func (j *judge) storageBroken(l lostClaim) bool {
	return j.tamperedIn(l.span, func(key kube.Key) bool {
		return key.Kind == "PersistentVolume" || slices.Contains([]string{"Node", "PersistentVolumeClaim"}, key.Kind) && j.dependsOn(l.pod, key, l.from)
	})
}

// storageChanged is for an edit of what no claim can change: its class, its modes, or its
// size downwards.
func (j *judge) storageChanged(l lostClaim) bool {
	if l.fresh == nil || len(j.editsSinceClaim(l)) == 0 {
		return false
	}
	old, fresh := claimSpec(l.claim), claimSpec(l.fresh)
	differs := ptr.Deref(old.StorageClassName, "") != ptr.Deref(fresh.StorageClassName, "") || !slices.Equal(old.AccessModes, fresh.AccessModes) ||
		ptr.Deref(old.VolumeMode, "") != ptr.Deref(fresh.VolumeMode, "") || fresh.Resources.Requests.Storage().Cmp(*old.Resources.Requests.Storage()) < 0
	return differs && j.SettingAt(l.from).Release == j.SettingAt(l.at).Release && j.editedSince(l.pod.Root, l.claim.Created, l.at)
}

// editedSince tells whether the user changed an object's spec between two moments.
func (j *judge) editedSince(root kube.Key, from, to int) bool {
	return slices.ContainsFunc(j.editsIn(span{from, to}), func(e *timeline.Edit) bool { return editsSpec(e, root) })
}
