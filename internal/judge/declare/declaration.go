// Package declare holds what users tell the checks: what an operator promises.
package declare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Declaration is what an operator promises for one kind.
type Declaration struct {
	// Kind is "App", or "App.example.com".
	Kind             string `json:"kind"`
	GroupLabel       string `json:"groupLabel,omitempty"`
	Atomic           bool   `json:"atomic,omitempty"`
	Replicas         Value  `json:"replicas,omitempty"`
	MaxUnavailable   Value  `json:"maxUnavailable,omitempty"`
	MinAvailable     Value  `json:"minAvailable,omitempty"`
	Hold             Value  `json:"hold,omitempty"`
	Suspended        Value  `json:"suspended,omitempty"`
	RevisionLimit    Value  `json:"revisionLimit,omitempty"`
	RestartsOnConfig bool   `json:"restartsOnConfig,omitempty"`
	RestartLast      string `json:"restartLast,omitempty"`
}

// builtIn is what Kubernetes' own workloads promise. A Parallel StatefulSet
// and a Recreate Deployment promise no budget.
var builtIn = []Declaration{
	{
		Kind: "StatefulSet.apps", Replicas: ".spec.replicas", RevisionLimit: ".spec.revisionHistoryLimit",
		MaxUnavailable: ".spec.updateStrategy.rollingUpdate.maxUnavailable or .spec.podManagementPolicy=OrderedReady or 100%",
		Hold:           ".spec.updateStrategy.rollingUpdate.partition or .spec.updateStrategy.type=OnDelete",
	},
	{
		Kind: "Deployment.apps", Replicas: ".spec.replicas", RevisionLimit: ".spec.revisionHistoryLimit",
		MaxUnavailable: ".spec.strategy.rollingUpdate.maxUnavailable", Hold: ".spec.paused",
	},
	{
		Kind: "DaemonSet.apps", Replicas: ".status.desiredNumberScheduled", RevisionLimit: ".spec.revisionHistoryLimit",
		MaxUnavailable: ".spec.updateStrategy.rollingUpdate.maxUnavailable", Hold: ".spec.updateStrategy.type=OnDelete",
	},
	// These two never roll.
	{Kind: "ReplicaSet.apps", Hold: "true"},
	{Kind: "Job.batch", Hold: "true", Suspended: ".spec.suspend"},
}

// Names tells whether the declaration is about a kind.
func (d Declaration) Names(kind schema.GroupKind) bool {
	return d.Kind == kind.Kind || d.Kind == kind.String()
}

// For merges the built-in and the given declarations of a kind. Later ones win,
// field by field.
func For(kind schema.GroupKind, given []Declaration) (merged Declaration) {
	for _, d := range slices.Concat(builtIn, given) {
		if !d.Names(kind) {
			continue
		}
		merged = Declaration{
			Kind:             d.Kind,
			GroupLabel:       cmp.Or(d.GroupLabel, merged.GroupLabel),
			Atomic:           d.Atomic || merged.Atomic,
			Replicas:         cmp.Or(d.Replicas, merged.Replicas),
			MaxUnavailable:   cmp.Or(d.MaxUnavailable, merged.MaxUnavailable),
			MinAvailable:     cmp.Or(d.MinAvailable, merged.MinAvailable),
			Hold:             cmp.Or(d.Hold, merged.Hold),
			Suspended:        cmp.Or(d.Suspended, merged.Suspended),
			RevisionLimit:    cmp.Or(d.RevisionLimit, merged.RevisionLimit),
			RestartsOnConfig: d.RestartsOnConfig || merged.RestartsOnConfig,
			RestartLast:      cmp.Or(d.RestartLast, merged.RestartLast),
		}
	}
	return merged
}

// Values returns the fields that are read from the object.
func (d Declaration) Values() []Value {
	return []Value{d.Replicas, d.MaxUnavailable, d.MinAvailable, d.Hold, d.Suspended, d.RevisionLimit}
}

// Validate checks that the declaration names a kind and that its values parse.
func (d Declaration) Validate() error {
	if d.Kind == "" {
		return errors.New("a declaration needs a kind")
	}
	if _, err := labels.Parse(d.RestartLast); err != nil {
		return fmt.Errorf("declaration of %s: restartLast is to be a label selector, such as role=primary: %w", d.Kind, err)
	}
	for _, v := range d.Values() {
		if err := v.validate(); err != nil {
			return fmt.Errorf("declaration of %s: %w", d.Kind, err)
		}
	}
	return nil
}
