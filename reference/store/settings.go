package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// style is one of the correct designs. The variable STYLE chooses it.
type style string

const (
	// onDelete has the operator replace the pods of its StatefulSets itself.
	onDelete style = ""
	// rolling leaves that to Kubernetes, a rack at a time.
	rolling style = "rolling"
	// polling is onDelete with no watch on Secrets. It notices them at its periodic sync.
	polling style = "poll"
	// deferring is onDelete that lets each edit lie for a second, in case more follow.
	deferring style = "defer"
)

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
)

var flaws = []flaw{
	rejectsLarge, wholeSpecHash, twoPasses, sizeInConfig, slowReconcile, timerRestart, lateRestart, freshClaims,
	passwordRegenerated, selectorMatchesNothing, replicasAtOnce, primaryFirst, hpaReset, resetsResources,
	resizeCascades, resizeIgnored, serviceRecreated, hashesVersion,
}

type settings struct {
	style style
	flaw  flaw
	way   way
	// syncPeriod is how often each Store is reconciled for no other reason. SYNC sets it.
	syncPeriod time.Duration
	// withoutGateway leaves the Deployment out. GATEWAY=off sets it.
	withoutGateway bool
	// ownImage, if OPERATOR_IMAGE gives it, runs as an init container of the database, as
	// it does for operators that bring a tool into their pods.
	ownImage string
}

// readSettings refuses a name that it does not know, which would otherwise run the
// correct operator in a test of a flawed one.
func readSettings() (s settings, err error) {
	s = settings{
		style:          style(os.Getenv("STYLE")),
		flaw:           flaw(os.Getenv("FLAW")),
		way:            way(os.Getenv("ASK")),
		syncPeriod:     30 * time.Minute,
		withoutGateway: os.Getenv("GATEWAY") == "off",
		ownImage:       os.Getenv("OPERATOR_IMAGE"),
	}
	if s.flaw != correct && !slices.Contains(flaws, s.flaw) {
		return s, fmt.Errorf("there is no flaw %q; choose from %q", s.flaw, flaws)
	}
	if styles := []style{rolling, polling, deferring}; s.style != onDelete && !slices.Contains(styles, s.style) {
		return s, fmt.Errorf("there is no style %q; choose from %q, or none", s.style, styles)
	}
	if ways := []way{byHTTP, byService, byExec}; s.way != unasked && !slices.Contains(ways, s.way) {
		return s, fmt.Errorf("there is no way to ask called %q; choose from %q, or none", s.way, ways)
	}
	if period := os.Getenv("SYNC"); period != "" {
		s.syncPeriod, err = time.ParseDuration(period)
	}
	return s, err
}
