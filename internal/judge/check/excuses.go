package check

import (
	"fmt"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// excuse is a reason why a candidate is no finding. Each is listed in docs/checks.md,
// and has two cases in excuses_test.go: one that it excuses, and a near miss.
type excuse[Candidate any] struct {
	name    string
	applies func(*judge, Candidate) bool
	// cannotTell is empty for a cause: the user asked for what happened. Otherwise the
	// excuse only says that right cannot be told from wrong, and this is shown as why.
	cannotTell string
}

// table is a check's excuses. The first that applies counts, so causes come first.
type table[Candidate any] struct {
	check   string
	excuses []excuse[Candidate]
}

var disruptionExcuses = table[disruption]{SpuriousRollout, []excuse[disruption]{
	{name: "owner-deleted", applies: (*judge).ownerDeleted},
	{name: "suspended", applies: (*judge).suspended},
	{name: "scaled-down", applies: (*judge).scaledDown},
	{name: "repair", applies: (*judge).repairsGroup},
	{name: "edited", applies: (*judge).edited},
	{name: "restart-requested", applies: (*judge).restartRequested},
	{name: "surge", applies: (*judge).surplus},
	{name: "group-cannot-start", applies: (*judge).editedWhileStuck,
		cannotTell: "it was edited while its pods cannot start, so no fresh install shows what the edit changes"},
	{name: "claim-grew", applies: (*judge).claimGrew,
		cannotTell: "pods restarted for a larger claim, which only some volumes need"},
	{name: "rotated", applies: (*judge).takesUpRotation,
		cannotTell: "pods restarted for a generated value that the operator seems to have rotated"},
	{name: "late-config", applies: (*judge).takesUpConfig,
		cannotTell: "pods restarted some time after you changed a ConfigMap or Secret that they use"},
	{name: "gang-restart", applies: (*judge).restartsAsGang,
		cannotTell: "all its workloads restarted when one pod failed; if they are meant to, declare a groupLabel"},
}}

var staleExcuses = table[staleField]{MissedRollout, []excuse[staleField]{
	{name: "follows-count", applies: (*judge).followsCount},
	{name: "placed-already", applies: (*judge).placedAlready},
	{name: "workload-held", applies: (*judge).staleUnderHold},
	{name: "declared-hold", applies: (*judge).staleUnderDeclaredHold,
		cannotTell: "its declared hold is in force, and does not say which pods are to stay as they are"},
	{name: "config-may-reload", applies: (*judge).mayReloadConfig,
		cannotTell: "a ConfigMap or Secret changed under running pods; if that must restart them, declare restartsOnConfig"},
	{name: "fresh-install-stuck", applies: (*judge).freshInstallStuck,
		cannotTell: "a fresh install of the edited object does not come up either"},
	{name: "rollout-blocked", applies: (*judge).rolloutBlocked,
		cannotTell: "one of its pods waits for room or for a volume, and the rollout may be waiting for that pod"},
}}

var overdraftExcuses = table[overdraft]{Unavailable, []excuse[overdraft]{
	{name: "no-longer-wanted", applies: (*judge).noLongerWanted},
	{name: "group-down", applies: (*judge).groupWasDown},
	{name: "not-yet-heard", applies: (*judge).notYetHeard},
	{name: "group-size-unknown", applies: (*judge).groupMayLackMembers,
		cannotTell: "a fresh install gets stuck, so it is not known how many pods make a group whole"},
}}

var resizeExcuses = table[smallClaim]{MissedRollout, []excuse[smallClaim]{
	{name: "claim-cannot-grow", applies: (*judge).cannotGrow},
	{name: "resize-may-wait", applies: (*judge).resizeWaits,
		cannotTell: "its claims were not resized, but it is held, or has a pod that is not ready"},
}}

var blackoutExcuses = table[blackout]{Unavailable, []excuse[blackout]{
	{name: "strategy", applies: (*judge).strategyAllows},
	{name: "one-group", applies: (*judge).oneGroup},
	{name: "workload-renamed", applies: (*judge).givesWay},
	{name: "partly-broken", applies: (*judge).partlyBroken,
		cannotTell: "you broke some of its pods, and no declared budget says what a repair may cost"},
	{name: "may-be-gang", applies: (*judge).mayBeGang,
		cannotTell: "pods that may be one gang restarted together; if they must not, declare a budget"},
}}

var claimExcuses = table[lostClaim]{DataLoss, []excuse[lostClaim]{
	{name: "claims-owner-deleted", applies: (*judge).claimsOwnerDeleted},
	{name: "claim-scaled-away", applies: (*judge).claimScaledAway},
	{name: "renamed", applies: (*judge).claimRenamed},
	{name: "storage-removed", applies: (*judge).storageRemoved},
	{name: "storage-broken", applies: (*judge).storageBroken},
	{name: "storage-changed", applies: (*judge).storageChanged,
		cannotTell: "claims were replaced after an edit that no claim can take, and the data may have been copied"},
}}

var addressExcuses = table[movedService]{DataLoss, []excuse[movedService]{
	{name: "service-removed", applies: (*judge).serviceRemoved},
	{name: "address-chosen", applies: (*judge).addressChosen},
}}

var renewalExcuses = table[renewal]{DataLoss, []excuse[renewal]{
	{name: "secret-removed", applies: (*judge).secretRemoved},
	{name: "rotation-requested", applies: (*judge).rotationRequested},
	{name: "may-be-rotation", applies: (*judge).mayBeRotation,
		cannotTell: "a generated value was replaced as a rotation would be, and no pod kept the old one"},
}}

var cutExcuses = table[cut]{ServiceOutage, []excuse[cut]{
	{name: "cut-by-you", applies: (*judge).cutByUser},
	{name: "switchover", applies: (*judge).switchesOver},
	{name: "endpoints-scaled-away", applies: (*judge).endpointsScaledAway},
	{name: "fresh-install-unserved", applies: (*judge).freshInstallUnserved,
		cannotTell: "a Service has no endpoints after an edit, and has none in a fresh install either"},
}}

var overtakingExcuses = table[overtaking]{OutOfOrder, []excuse[overtaking]{
	{name: "later-cause", applies: (*judge).laterCause,
		cannotTell: "an edit, a release or a failure came during a rollout, so the order may be that of two"},
}}

var mixtureExcuses = table[mixture]{MixedRevision, []excuse[mixture]{
	{name: "member-fits-no-install", applies: (*judge).agreeButForUnknown,
		cannotTell: "a pod is like none that a fresh install of any of the inputs has"},
	{name: "member-never-installed", applies: (*judge).agreeButForStuck,
		cannotTell: "a fresh install gets stuck before it makes one of the group's pods"},
}}

var stallExcuses = table[stall]{Unsettled, []excuse[stall]{
	{name: "bad-image", applies: stalledBy(badImage)},
	{name: "impossible-placement", applies: stalledBy(impossiblePlacement)},
	{name: "absent-reference", applies: stalledBy(absentReference)},
	{name: "held-back", applies: (*judge).fewerUnderHold},
	{name: "no-room", applies: stalledBy(noRoom),
		cannotTell: "the cluster lacks the room, a volume or a scheduler that a pod needs"},
	{name: "invalid-input", applies: (*judge).stalledByInvalidInput,
		cannotTell: "a value of yours makes an object invalid, and pods may be waiting for that object"},
	{name: "waits-for-stuck-pod", applies: (*judge).stalledByOtherGroup,
		cannotTell: "a pod of another group cannot start, and the rest may be waiting for it"},
	{name: "fresh-install-restless", applies: (*judge).freshInstallRestless,
		cannotTell: "a fresh install never settles, so it is not known how many pods there should be"},
}}

var churnExcuses = table[endlessWait]{Unsettled, []excuse[endlessWait]{
	{name: "on-your-schedule", applies: (*judge).keepsSchedule,
		cannotTell: "writes never stop, but an object of yours asks for work every few minutes"},
}}

var refusalExcuses = table[retriedRefusal]{Unsettled, []excuse[retriedRefusal]{
	{name: "invalid-value", applies: (*judge).refusedForUsersValue},
	{name: "incomplete-value", applies: (*judge).refusedAroundUsersValue,
		cannotTell: "a write is refused for a field beside ones that you wrote, and the refusal does not quote a value"},
	{name: "routine-refusal", applies: (*judge).refusedRoutinely,
		cannotTell: "a write keeps getting 404, 409 or 429, as those of correct operators may"},
}}

var leakExcuses = table[leak]{RevisionLeak, []excuse[leak]{
	{name: "rollout-unfinished", applies: (*judge).deploymentUnfinished,
		cannotTell: "a Deployment removes old ReplicaSets only once its rollout is complete"},
}}

var intrusionExcuses = table[intrusion]{Bystander, []excuse[intrusion]{
	{name: "shared-input", applies: (*judge).sharedInputTouched},
	{name: "related-object", applies: (*judge).relatedObjectTouched},
	{name: "shared-object", applies: (*judge).coOwnerTouched},
	{name: "may-select", applies: (*judge).maySelectWhatChanged,
		cannotTell: "its configuration was rewritten, and it may select an object that the operator made for another"},
	{name: "on-a-timer", applies: (*judge).onlyTimePassed,
		cannotTell: "the operator wrote when only time had passed, as it may to renew a certificate"},
}}

var denialExcuses = table[denied]{Forbidden, []excuse[denied]{
	{name: "tolerated", applies: (*judge).tolerates},
}}

// silenceExcuses are weighed for whatever any check has found.
var silenceExcuses = table[violation]{"what depends on its pods' answers", []excuse[violation]{
	{name: "unanswered", applies: (*judge).followsSilence, cannotTell: "the operator asked its pods something, and no rule answers"},
	{name: "awaits-reply", applies: (*judge).followsInadequateReplies,
		cannotTell: "the operator keeps asking its pods, and with these replies it never finishes an install"},
}}

// ownHabit is the excuse for any finding of an upgrade that the old release has by
// itself. It is not in a table, since it is weighed last, after waivers.
const ownHabit = "own-habit"

// excuseFor returns the name of the excuse for a candidate, or "".
func (t table[Candidate]) excuseFor(j *judge, c Candidate) string {
	for _, e := range t.excuses {
		if e.applies(j, c) {
			return e.name
		}
	}
	return ""
}

// note records that an excuse was used, so that none is used in silence.
func (t table[Candidate]) note(j *judge, root kube.Key, name string) {
	j.excused = appendNew(j.excused, name)
	e := t.excuses[slices.IndexFunc(t.excuses, func(e excuse[Candidate]) bool { return e.name == name })]
	if e.cannotTell != "" {
		j.cannotTell = appendNew(j.cannotTell, fmt.Sprintf("%s: %s (%s)", checkFor(t.check, root), e.cannotTell, name))
	}
}

// excused disposes of a candidate under a top-level object, if an excuse applies.
func (t table[Candidate]) excused(j *judge, root kube.Key, c Candidate) bool {
	name := t.excuseFor(j, c)
	if name != "" {
		t.note(j, root, name)
	}
	return name != ""
}

func checkFor(check string, root kube.Key) string {
	if root.Kind == "" {
		return check
	}
	return check + ", for " + root.Kind
}

// Excuse describes one of the excuses.
type Excuse struct {
	Name       string
	CannotTell bool
}

func (t table[Candidate]) describe() (all []Excuse) {
	for _, e := range t.excuses {
		all = append(all, Excuse{e.name, e.cannotTell != ""})
	}
	return all
}

// Excuses lists them all.
func Excuses() []Excuse {
	return slices.Concat(
		disruptionExcuses.describe(), staleExcuses.describe(), overdraftExcuses.describe(), mixtureExcuses.describe(),
		stallExcuses.describe(), refusalExcuses.describe(), leakExcuses.describe(), intrusionExcuses.describe(),
		resizeExcuses.describe(), blackoutExcuses.describe(), claimExcuses.describe(), addressExcuses.describe(),
		renewalExcuses.describe(), cutExcuses.describe(), overtakingExcuses.describe(),
		churnExcuses.describe(), denialExcuses.describe(), silenceExcuses.describe(), []Excuse{{Name: ownHabit}},
	)
}
