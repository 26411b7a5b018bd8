package generate

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/judge/check"
)

// feature is one sort of thing that can happen in a scenario. Each scenario has
// only some, since features get in each other's way: a restart hides what an
// operator remembers, and a new image hides an edit that it missed.
type feature struct {
	name string
	// odds is in how many scenarios of twelve it is on.
	odds int
	// opens prepares the install, and acts adds steps after it, as often as weight
	// says. Either may be nil.
	opens, acts func(*story)
	weight      int
	// widest, if set, is acts done to all that it can be done to. The tour tries it first.
	widest func(*story)
	// edits is set if its acts edit the user's objects.
	edits bool
	// slow is set if it costs as much as ten runs. It is then much rarer.
	slow bool
	// trips has the checks that it is most likely to trip.
	trips []string
}

// The features that others ask about.
const (
	midRollout    = "mid-rollout"
	requestFaults = "request-faults"
	schedules     = "schedules"
	storage       = "storage"
)

const (
	spurious    = check.SpuriousRollout
	missed      = check.MissedRollout
	unavailable = check.Unavailable
	mixed       = check.MixedRevision
	unsettled   = check.Unsettled
	leak        = check.RevisionLeak
	bystander   = check.Bystander
	crash       = check.Crash
	dataLoss    = check.DataLoss
	outage      = check.ServiceOutage
	outOfOrder  = check.OutOfOrder
)

// features is a function because acts ask about features in their turn. They
// open in this order.
func features() []feature {
	type checks = []string
	return []feature{
		{name: "autoscalers", odds: 1, opens: (*story).keepSamples, acts: (*story).autoscale, weight: 3, trips: checks{spurious}},
		{name: "images", odds: 7, acts: editing((*story).newImages), weight: 5, edits: true, trips: checks{unavailable, mixed, leak, bystander, dataLoss, outOfOrder}},
		{name: "releases", odds: 4, opens: (*story).startOnAnyRelease, acts: (*story).switchRelease, widest: (*story).downAndUp, weight: 5,
			trips: checks{spurious, missed, dataLoss, outage}},
		{name: "fields", odds: 4, opens: sometimes(editing((*story).editField)), acts: editing((*story).editField), weight: 3, edits: true},
		{name: "templates", odds: 4, opens: (*story).enrichTemplates, acts: editing((*story).editTemplate), weight: 4, edits: true, trips: checks{missed}},
		{name: "declared-fields", odds: 5, opens: (*story).setDeclared, acts: editing((*story).editDeclared), weight: 1, edits: true,
			trips: checks{unavailable, mixed, unsettled, leak, bystander}},
		{name: "generators", odds: 8, opens: sometimes((*story).editCustom), acts: (*story).editCustom, weight: 3, edits: true},
		{name: "same-meaning", odds: 3, acts: (*story).sayTheSame, weight: 3, edits: true, trips: checks{spurious}},
		{name: "reverts", odds: 3, acts: (*story).revert, weight: 3, edits: true},
		{name: "scaling", odds: 3, acts: (*story).scale, weight: 3, edits: true},
		{name: "restarts", odds: 2, acts: (*story).restart, weight: 2, edits: true},
		{name: "bad-images", odds: 2, acts: (*story).breakImage, weight: 3, edits: true, trips: checks{unavailable}},
		{name: "many-edits", odds: 1, acts: (*story).editManyTimes, weight: 2, edits: true, slow: true, trips: checks{leak, bystander}},
		{name: "config", odds: 2, opens: editing((*story).useConfig), acts: (*story).editConfig, weight: 3, edits: true},
		{name: storage, odds: 2, opens: editing((*story).addClaims), trips: checks{unsettled}},
		{name: "claim-resizes", odds: 1, opens: editing((*story).needClaims), acts: editing((*story).growClaims), weight: 3, edits: true, trips: checks{dataLoss}},
		{name: "zeros", odds: 1, acts: editing((*story).zeroField), widest: editing((*story).zeroAbsentNumbers), weight: 3, edits: true},
		{name: "double-edits", odds: 1, acts: editing((*story).editTwice), weight: 3, edits: true},
		{name: "part-restarts", odds: 1, acts: (*story).restartPart, widest: (*story).restartAllParts, weight: 2},
		{name: "part-deletions", odds: 1, acts: (*story).deletePart, widest: (*story).deleteEachKindOfPart, weight: 2, trips: checks{dataLoss}},
		{name: "tags", odds: 1, acts: (*story).tagConfig, widest: (*story).tagAllConfig, weight: 2},
		{name: "admission", odds: 1, opens: (*story).rewriteResources},
		{name: "failed-starts", odds: 1, acts: (*story).failStartingRead, weight: 2, trips: checks{dataLoss}},
		{name: "bystanders", odds: 2, opens: (*story).addBystander, acts: (*story).addBystander, weight: 2, trips: checks{bystander}},
		{name: "large-objects", odds: 1, opens: (*story).inflate, slow: true, trips: checks{unsettled}},
		{name: "recreation", odds: 2, acts: (*story).recreate, weight: 3, trips: checks{unsettled}},
		{name: "foreign-owners", odds: 1, acts: (*story).addForeignOwner, weight: 2, trips: checks{crash}},
		{name: "cluster-upgrades", odds: 1, opens: (*story).startOnOlderCluster, acts: (*story).upgradeCluster, weight: 3},
		{name: "pod-failures", odds: 4, acts: (*story).breakPod, weight: 4, trips: checks{unavailable, mixed, unsettled}},
		{name: "finalizers", odds: 2, acts: (*story).holdPod, weight: 3, trips: checks{unavailable}},
		{name: "node-failures", odds: 2, acts: (*story).breakNode, weight: 2},
		{name: "operator-restarts", odds: 3, acts: (*story).upsetOperator, weight: 3, trips: checks{unavailable, dataLoss}},
		{name: "long-waits", odds: 1, acts: (*story).waitLong, weight: 2, trips: checks{spurious}},
		{name: "watch-faults", odds: 3, acts: (*story).upsetWatch, weight: 3, trips: checks{spurious}},
		{name: requestFaults}, // These are aimed at what a run did, by Vary and Sweep.
		{name: schedules, odds: 4, opens: (*story).schedule},
		{name: "injections", odds: 2, opens: sometimes((*story).inject), acts: (*story).inject, weight: 2, trips: checks{spurious}},
		{name: midRollout, odds: 6, acts: (*story).interrupt, weight: 8, edits: true, trips: checks{unavailable, mixed}},
	}
}

// Features names them all.
func Features() (names []string) {
	for _, f := range features() {
		names = append(names, f.name)
	}
	return names
}

func (s *Space) permits(name string) bool { return !slices.Contains(s.config.Without, name) }

func (s *Space) aimsAt(f feature) bool {
	return slices.ContainsFunc(f.trips, func(check string) bool { return slices.Contains(s.config.Checks, check) })
}

func (s *story) hurries() bool {
	return slices.ContainsFunc(s.on, func(f feature) bool { return f.name == midRollout })
}

func (s *story) chooseFeatures() {
	const outOf, rarer = 12, 20
	s.noEdits = s.OneIn(10)
	for _, f := range features() {
		if s.aimsAt(f) && !f.slow {
			f.odds += (outOf - f.odds) / 2
		}
		if f.edits && s.noEdits {
			f.weight = 0
		}
		if s.Pick(outOf) >= outOf-f.odds && s.permits(f.name) && (!f.slow || s.OneIn(rarer)) {
			s.on = append(s.on, f)
		}
	}
}

func sometimes(do func(*story)) func(*story) {
	return func(s *story) {
		if s.OneIn(2) {
			do(s)
		}
	}
}

func (s *story) editCustom() {
	s.withSubject(func(o tree.Map) {
		after := tree.Clone(o)
		s.custom(after)
		s.write(o, after)
	})
}
