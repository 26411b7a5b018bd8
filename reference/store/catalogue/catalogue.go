// Package catalogue says what shows each flaw of the store, for the suites that go through
// them all.
package catalogue

// Flaw is a value of the store's variable FLAW.
type Flaw struct {
	Name string
	// Scenario is the file in the store's scenarios that provokes it, less its extension. It is
	// empty for those that take an upgrade's own steps, or its day of watching.
	Scenario string
	// Check is the one that it trips.
	Check string
	// NeedsUpgrade is set if it shows only on what a correct release has made. Its scenario
	// then has the releases old and new.
	NeedsUpgrade bool
}

// Flaws has them all.
var Flaws = []Flaw{
	{Name: "rejects-large", Check: "stranded", NeedsUpgrade: true},
	{Name: "slow-reconcile", Scenario: "switch", Check: "spurious-rollout", NeedsUpgrade: true},
	{Name: "selector-matches-nothing", Scenario: "switch", Check: "service-outage", NeedsUpgrade: true},
	{Name: "manager-renamed", Scenario: "switch-and-remove", Check: "missed-rollout", NeedsUpgrade: true},
	{Name: "selector-grown", Scenario: "switch-and-remove", Check: "stranded", NeedsUpgrade: true},
	{Name: "whole-spec-hash", Scenario: "whole-spec-hash", Check: "spurious-rollout"},
	{Name: "two-passes", Scenario: "two-passes", Check: "spurious-rollout"},
	{Name: "size-in-config", Scenario: "scale-down", Check: "spurious-rollout"},
	{Name: "timer-restart", Check: "spurious-rollout"},
	{Name: "late-restart", Check: "spurious-rollout"},
	{Name: "fresh-claims", Scenario: "new-image", Check: "data-loss"},
	{Name: "password-regenerated", Scenario: "restart", Check: "data-loss"},
	{Name: "service-recreated", Scenario: "restart", Check: "data-loss"},
	{Name: "orphan-claims", Scenario: "pod-killed", Check: "data-loss"},
	{Name: "replicas-at-once", Scenario: "new-image", Check: "unavailable"},
	{Name: "resize-cascades", Scenario: "resize", Check: "unavailable"},
	{Name: "primary-first", Scenario: "order", Check: "out-of-order"},
	{Name: "hashes-version", Scenario: "tagged", Check: "spurious-rollout"},
	{Name: "hpa-reset", Scenario: "autoscaled", Check: "spurious-rollout"},
	{Name: "resets-resources", Scenario: "admission", Check: "spurious-rollout"},
	{Name: "env-order", Scenario: "env-order", Check: "spurious-rollout"},
	{Name: "resize-ignored", Scenario: "resize", Check: "missed-rollout"},
	{Name: "restart-reverted", Scenario: "rollout-restart", Check: "missed-rollout"},
	{Name: "labels-only-merged", Scenario: "label-removed", Check: "missed-rollout"},
	{Name: "password-unhashed", Scenario: "password-deleted", Check: "missed-rollout"},
	{Name: "restart-lost", Scenario: "crash-between", Check: "missed-rollout"},
	{Name: "broken-kept", Scenario: "bad-image", Check: "missed-rollout"},
	{Name: "zero-never-stored", Scenario: "zero", Check: "unsettled"},
}
