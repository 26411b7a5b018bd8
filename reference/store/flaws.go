package main

// flaw is a mistake to make on purpose. The variable FLAW switches one in.
type flaw string

const (
	correct flaw = ""

	// rejectsLarge fails on every reconcile of a Store with a large cache.
	rejectsLarge flaw = "rejects-large"
	// wholeSpecHash hashes the gateway's settings into the database's pods.
	wholeSpecHash flaw = "whole-spec-hash"
	// twoPasses rolls out new settings, and then rolls again for the new image.
	twoPasses flaw = "two-passes"
	// sizeInConfig hashes the number of pods, so that a scale restarts them all.
	sizeInConfig flaw = "size-in-config"
	// slowReconcile takes two seconds over a reconcile, and builds other pods.
	slowReconcile flaw = "slow-reconcile"
	// timerRestart restarts the database at every periodic sync.
	timerRestart flaw = "timer-restart"
	// lateRestart restarts it once, at the first periodic sync.
	lateRestart flaw = "late-restart"
	// freshClaims names a StatefulSet after its template, so an edit starts on empty claims.
	freshClaims flaw = "fresh-claims"
	// passwordRegenerated makes a new password whenever the operator starts.
	passwordRegenerated flaw = "password-regenerated"
	// selectorMatchesNothing cuts the gateway's Service off from its pods.
	selectorMatchesNothing flaw = "selector-matches-nothing"
	// replicasAtOnce replaces all pods but the primary together.
	replicasAtOnce flaw = "replicas-at-once"
	// primaryFirst replaces the primary before the others.
	primaryFirst flaw = "primary-first"
	// resizeCascades deletes a StatefulSet together with its pods, to change its claim template.
	resizeCascades flaw = "resize-cascades"
	// resizeIgnored gives only new claims a larger size.
	resizeIgnored flaw = "resize-ignored"
	// serviceRecreated makes the gateway's Service anew whenever the operator starts.
	serviceRecreated flaw = "service-recreated"
	// hashesVersion restarts the database at any write to its password's Secret.
	hashesVersion flaw = "hashes-version"
	// hpaReset undoes the autoscaler's work whenever the operator starts.
	hpaReset flaw = "hpa-reset"
	// resetsResources fights admission over the gateway's resources.
	resetsResources flaw = "resets-resources"
	// envOrder lists the gateway's variables in an order that differs from process to process.
	envOrder flaw = "env-order"
	// restartReverted takes the annotation of kubectl rollout restart off the gateway again.
	restartReverted flaw = "restart-reverted"
	// labelsOnlyMerged adds the user's labels to the gateway's pods, and never removes one.
	labelsOnlyMerged flaw = "labels-only-merged"
	// managerRenamed applies the gateway under a new field manager, and leaves the old one its fields.
	managerRenamed flaw = "manager-renamed"
	// selectorGrown adds a label to the gateway's selector, which cannot change.
	selectorGrown flaw = "selector-grown"
	// passwordUnhashed makes a deleted password anew, and leaves the pods with the old one.
	passwordUnhashed flaw = "password-unhashed"
	// restartLost restarts for new settings only in the pass that stores them.
	restartLost flaw = "restart-lost"
	// zeroNeverStored takes a pod for outdated if it lacks a zero, which the API server leaves out.
	zeroNeverStored flaw = "zero-never-stored"
	// orphanClaims deletes each claim that no pod mounts, even while its pod is being replaced.
	orphanClaims flaw = "orphan-claims"
	// brokenKept replaces no pod until all are ready, so a bad image cannot be corrected.
	brokenKept flaw = "broken-kept"
)

var flaws = []flaw{
	rejectsLarge, wholeSpecHash, twoPasses, sizeInConfig, slowReconcile, timerRestart, lateRestart, freshClaims,
	passwordRegenerated, selectorMatchesNothing, replicasAtOnce, primaryFirst, hpaReset, resetsResources,
	resizeCascades, resizeIgnored, serviceRecreated, hashesVersion, envOrder, restartReverted, labelsOnlyMerged,
	managerRenamed, selectorGrown, passwordUnhashed, restartLost, zeroNeverStored, orphanClaims, brokenKept,
}
